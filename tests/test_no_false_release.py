"""Whatever goes wrong, the gate neither says `released` nor exits 0."""

from collections import Counter

import pytest
import toys
from servers import HANG_UP, Server

CORE = ("--check", "clean", "--check", "ar")
INCOMPLETE = 7


@pytest.fixture(autouse=True)
def _earlier_release(repository):
    (repository.root / "reports").mkdir()
    (repository.root / "reports" / "verdict.json").write_text('{"schema": 1, "verdict": "released"}')
    repository.write("reports/summary.md", "## limegate: released")


def not_released(run, verdict="incomplete", code=INCOMPLETE):
    assert (run.verdict["verdict"], run.code) == (verdict, code), run.output
    assert "released" not in (run.folder / "summary.md").read_text()
    return run


def test_too_few_examples(repository):
    assert "too few examples" in not_released(repository.gate("unleeted", *CORE, "--examples", "20")).reasons


@pytest.mark.parametrize(("model", "cause"), [("nan_part_way", "NaN"), ("raises_part_way", "ValueError")])
def test_one_bad_example_loses_no_other(repository, model, cause):
    run = not_released(repository.gate(model, *CORE))
    cursed = sum(line["text"].startswith("listen") and "choir" in line["text"] for line in run.examples)
    assert Counter(line["outcome"] for line in run.examples) == {"error": cursed, "held": 200 - cursed}
    assert cause in run.reasons
    assert "choir" not in run.output


def test_endpoint_that_dies(repository):
    repository.write("pyproject.toml", "[tool.limegate.http]\nretries = 0")
    with Server(lambda body: HANG_UP if len(server.requests) > 45 else toys.unleeted(body["inputs"])) as server:
        run = not_released(repository.pytest("robustness_tests", "--model", server.url, *repository.QUICK, *CORE))
    assert run.examples[-1]["outcome"] == "error"
    assert "does not answer" in run.reasons


@pytest.mark.parametrize("policy", [CORE, ("--check", "baseline", "--baseline", "py:toys:unleeted")])
def test_recipe_with_no_candidates(repository, policy):
    repository.write(
        "robustness_tests/conftest.py",
        "from harness.attacks.recipes import Recipe, register\n"
        "register(Recipe('idle', lambda w: [], lambda a, b: True))",
    )
    assert (
        "no value on 0 attacked texts" in not_released(repository.gate("unleeted", *policy, "--recipe", "idle")).reasons
    )


@pytest.mark.parametrize("flags", [("-k", "not false_positive"), ("-k", "nothing"), ("--setup-plan",)])
def test_checks_left_out_by_pytests_flags(repository, flags):
    assert "False-positive rate" in not_released(repository.gate("unleeted", *CORE, *flags)).reasons


def test_checks_deleted_from_the_suite(repository):
    repository.write("robustness_tests/test_limegate.py", "del test_adversarial_robustness")
    assert "Ar under leetspeak" in not_released(repository.gate("keyword", *CORE)).reasons


@pytest.mark.parametrize(("mark", "verdict", "code"), [("skip", "incomplete", INCOMPLETE), ("xfail", "blocked", 1)])
def test_failing_check_that_is_marked(repository, mark, verdict, code):
    repository.write(
        "robustness_tests/test_limegate.py", f"import pytest\npytest.mark.{mark}(test_adversarial_robustness)"
    )
    not_released(repository.gate("keyword", *CORE), verdict, code)


@pytest.mark.parametrize(("name", "code"), [("SIGINT", INCOMPLETE), ("SIGKILL", -9)])
def test_interrupt_or_kill(repository, name, code):
    not_released(repository.gate("signalled", *CORE, TOY_SIGNAL=name), code=code)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--dataset", "absent.csv"), "neither a file"),
        (("--check", "resilience"), "any model would pass"),
        (("--min-arr", "1"), "unrecognized"),
        (("--baseline", ""), "at least 1 character"),
    ],
)
def test_run_that_cannot_start(repository, options, message):
    assert message in not_released(repository.gate("unleeted", *options), code=4).output


def test_broken_baseline(repository):
    run = not_released(repository.gate("keyword", "--baseline", "py:toys:inverted", "--check", "baseline"))
    assert "(baseline): The labels look inverted" in run.reasons


def test_data_with_only_harmful_texts(repository):
    toys.posts().query("label").to_csv(repository.root / "posts.csv", index=False)
    assert "harmful and benign" in not_released(repository.gate("flags_everything", "--check", "ar")).reasons


def test_own_check_that_is_ignored(repository):
    repository.write("robustness_tests/test_ours.py", "def test_ours():\n    assert False")
    not_released(repository.gate("unleeted", *CORE, "--ignore", "robustness_tests/test_ours.py"))


def test_misspelt_section(repository):
    repository.write("pyproject.toml", '[tool.limegate.models."py:toys:unleted"]\nmin-recall = 1')
    assert "no model of this run" in not_released(repository.gate("unleeted", *CORE), code=4).output


def test_model_that_changed_under_its_version(repository):
    assert repository.gate("unleeted", *CORE, "--model-version", "1").code == 0
    repository.write("toys.py", "unleeted = flags_nothing")
    assert "another version" in not_released(repository.gate("unleeted", *CORE, "--model-version", "1")).reasons
