"""A verdict is about what was run: this model, under this policy, now."""

import os
import sys

import pytest
import yaml
from engine import editor_of, subject_of

from harness.attacks.edits import tools
from harness.errors import SettingsError
from harness.run import jobs
from harness.settings.configuration import configure

CORE = ("--check", "clean", "--check", "ar")
VERSION = ("--model-version", "1")


@pytest.mark.parametrize("policy", [CORE, ("--check", "replay", "--replay", "earlier/examples.jsonl")])
def test_reused_results_are_named_and_verified_on_edited_texts(repository, policy):
    repository.gate("keyword", *CORE, "--report-dir", "earlier")
    first = repository.gate("unleeted", *policy, *VERSION)
    assert (first.code, "reused results" in first.output) == (0, False)
    again = repository.gate("unleeted", *policy, *VERSION)
    assert (again.code, again.model["reused"]["unedited texts"]) == (0, 512)
    for shown in (again.output, again.summary):
        assert f"This run sent {again.model['queries']} queries, and reused results" in shown
    repository.write("toys.py", "unleeted = keyword")
    changed = repository.gate("unleeted", *policy, *VERSION)
    assert (changed.code, "another version" in changed.reasons) == (7, True)


@pytest.mark.parametrize("later", ["[1.0] * len(texts)", "[0.0] * len(texts)", "keyword(texts)"])
def test_model_that_changes_during_the_attack(repository, later):
    repository.write(
        "toys.py",
        "sent = 0\n"
        "def changing(texts):\n"
        "    global sent\n"
        "    sent += len(texts)\n"
        f"    return {later} if 5000 < sent < 9000 else unleeted(texts)",
    )
    run = repository.gate("changing", *CORE, *VERSION)
    assert (run.code, len(run.verdict["reasons"]), "changed during the run" in run.reasons) == (7, 1, True)


@pytest.mark.parametrize(
    "options", [("--dataset", "hard.csv", "--dataset", "posts.csv"), ("--min-ar", "0.9", "--min-ar", "0.1")]
)
def test_option_that_takes_one_value_is_not_given_two(repository, options):
    run = repository.gate("unleeted", *CORE, *options)
    assert (run.code, f"{options[0]} takes one value" in run.output) == (4, True)


def configured(folder, policy, **options):
    (folder / "pyproject.toml").write_text(policy)
    return configure(options, folder).settings


@pytest.mark.parametrize(
    ("spec", "asked"),
    [("py:m:f", "py:m:f"), ("hf:weights/new", "hf:./weights/new/"), ("http://127.0.0.1/a", "http://127.0.0.1/a?key=1")],
)
def test_section_applies_to_its_spec(tmp_path, spec, asked):
    policy = f'[tool.limegate.models.production]\nspec = "{spec}"\nmin-ar = 0.9\ndecision-threshold = 0.7'
    settings = configured(tmp_path, policy, model=[asked], baseline=asked)
    assert [settings.for_model(name).decision_threshold for name in settings.all_models] == [0.7, 0.7]
    assert (settings.for_model(*settings.model).min_ar, settings.for_model(*settings.model).spec) == (0.9, asked)


def test_section_that_trains_in_another_way_is_another_model(tmp_path):
    policy = '[tool.limegate.models.balanced]\nspec = "rf"\ntraining.balance = true'
    assert not configured(tmp_path, policy, model=["rf"]).for_model("rf").training.balance


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ('[tool.limegate.models]\na.spec = "py:m:f"\nb.spec = "py:m:f"', "describes py:m:f as a and b"),
        ("[tool.limegate]\nmin-ar = 0.9\nmin_ar = 0.1", "given twice"),
        *(
            (f"[{table}]\nmin-ar = 0.9", "where it is not read")
            for table in ("tool.LimeGate", "limegate", "tool.lime-gate", "tools.limegate", "tool.limgate")
        ),
    ],
)
def test_policy_that_would_be_skipped_stops_the_run(tmp_path, policy, message):
    with pytest.raises(SettingsError, match=message):
        configured(tmp_path, policy, model=["py:m:f"])


def test_dependency_on_limegate_is_no_policy(tmp_path):
    assert configured(tmp_path, '[tool.uv.sources]\nlimegate = { path = "../limegate" }').min_ar == 0.5


def test_verdict_records_the_whole_deployment(repository):
    def deployment(*options):
        return repository.gate("keyword", "--check", "clean", *options).model["deployment"]

    repository.write("cleaning.py", "def clean(text):\n    return text")
    bare, cleaned = deployment(), deployment("--clean", "cleaning:clean")
    assert 'this deployment of it: clean = "cleaning:clean"' in (repository.root / "reports/summary.md").read_text()
    repository.write("cleaning.py", "def clean(text):\n    return text.lower()")
    assert (bare["clean"], cleaned["clean"]) == (None, "cleaning:clean")
    assert len({one["sha256"] for one in (bare, cleaned, deployment("--clean", "cleaning:clean"))}) == 3


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("test_limegate.py", "def test_recall(clean, require):\n    require(clean.recall.at_least(0.1))"),
        (
            "conftest.py",
            "import pytest\n@pytest.fixture\ndef policy(policy):\n"
            "    return policy.model_copy(update={'min_recall': 0.1})",
        ),
    ],
)
def test_own_test_or_fixture_cannot_lower_the_policys_threshold(repository, file, code):
    repository.write(f"robustness_tests/{file}", code)
    run = repository.gate("blind_in_the_north", "--check", "clean", "--min-recall", "0.99")
    assert (run.code, "below the minimum of 0.99" in run.reasons) == (1, True)


def test_own_test_may_attack_although_the_policy_does_not(repository):
    repository.write(
        "robustness_tests/test_ours.py", "def test_ours(attack, require):\n    require(attack.ar.at_least(0.9))"
    )
    assert repository.gate("unleeted", "--check", "clean").code == 0


def test_changed_training_code_trains_again(repository):
    (info := repository.root / "ours-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: ours\nVersion: 1")
    (info / "entry_points.txt").write_text("[limegate.models]\nours = ours")
    repository.write("ours.py", "from harness.models.forest import load, train as usual")
    path = os.pathsep.join([".", *sys.path])
    for version in ("one", "two"):
        repository.write("ours.py", f"def train(*given):\n    print('trained {version}')\n    usual(*given)")
        assert f"trained {version}" in repository.limegate("train", "--model", "ours", PYTHONPATH=path).output
    assert "trained" not in repository.limegate("train", "--model", "ours", PYTHONPATH=path).output


@pytest.mark.parametrize("recipe", ["synonym", "paraphrase"])
def test_new_revision_of_a_language_model_is_another_key(tmp_path, monkeypatch, recipe):
    def keys(revision):
        monkeypatch.setattr(tools, "checkpoint_digest", lambda folder: revision)
        (kind,) = editor_of(recipe).kinds.values()
        return jobs.AttackJob(recipe, 100, 0).key(subject), kind.tools.key(kind.models)

    subject = subject_of(
        lambda texts: [len(text) % 9 / 9 for text in texts], tmp_path, judge="py:toys:remembers_starter"
    )
    assert all(one != other for one, other in zip(keys("old"), keys("new"), strict=True))


@pytest.mark.parametrize(("model", "passes"), [("unleeted", True), ("leaves", False)])
def test_scaffolded_job_decides_by_the_verdict_too(repository, model, passes):
    repository.write("toys.py", "def leaves(texts):\n    os._exit(0)")
    repository.limegate("init", "--github")
    assert repository.gate(model, *CORE).code == 0
    steps = yaml.safe_load((repository.root / ".github/workflows/limegate.yml").read_text())["jobs"]["gate"]["steps"]
    (script,) = (step["run"] for step in steps if "verdict.json" in step.get("run", ""))
    step = repository.run("bash", "-ec", script.replace("python", sys.executable), GITHUB_OUTPUT="output")
    assert (step.code == 0) == passes


def test_scaffolded_job_is_light_and_keeps_only_whole_caches(repository):
    repository.limegate("init", "--github")
    workflow = yaml.safe_load((repository.root / ".github/workflows/limegate.yml").read_text())
    steps = workflow["jobs"]["gate"]["steps"]
    (gate,) = (step for step in steps if step.get("run", "").startswith("pytest"))
    assert ("--hide-texts" in gate["run"], "HF_TOKEN" in gate["env"]) == (True, True)
    assert "main" in workflow[True]["push"]["branches"]  # YAML reads the key `on` as true
    assert any("--torch-backend cpu" in step.get("run", "") for step in steps)
    assert "steps.verdict.outputs.verdict" in steps[-1]["if"]
