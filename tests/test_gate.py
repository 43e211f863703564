"""The gate as a team runs it: pytest in a repository of their own."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest
import toys
from servers import Server

CORE = ("--check", "clean", "--check", "ar")


def test_released_run_records_what_was_judged(repository):
    run = repository.gate("unleeted", "--junitxml", "junit.xml", "--examples", "300")
    assert (run.code, run.verdict["verdict"]) == (0, "released"), run.output
    assert run.verdict["dataset"] | {"sha256": 0} == {"name": "posts.csv", "rows": 512, "harmful": 256, "sha256": 0}
    assert run.verdict["policy"]["seed"] == 0
    assert "torch" in run.verdict["versions"]
    assert run.verdict["weakened_by"][0].startswith("--recipe leaves out char-insert")
    assert "had 256 texts, not 300" in run.output
    texts = dict(zip(toys.posts().id, toys.posts().text, strict=True))
    assert all(texts[line["id"]] == line["text"] for line in run.examples)
    figures = {p.get("name"): p.get("value") for p in ElementTree.parse(repository.root / "junit.xml").iter("property")}
    assert figures["Ar under leetspeak: value"] == "1.0"


def test_failure_is_a_sentence_and_texts_stay_out_of_logs(repository):
    run = repository.gate("counted", "--goal", "evade", "--goal", "frame", "--group-column", "area")
    assert (run.code, run.verdict["verdict"]) == (1, "blocked")
    assert "Ar under leetspeak is 0.000 (95% interval 0.000 to 0.019, 200 attacked texts), below the min" in run.output
    assert "assert" not in run.output
    assert "idiot" not in run.output + (run.folder / "summary.md").read_text() + str(run.verdict)
    assert run.model["other_goals"]["frame"]["worst_case"]["ar"] == 1
    promised = int(re.search(r"up to ([\d,]+) queries", run.output)[1].replace(",", ""))
    assert run.model["queries"] == repository.queries_logged() <= promised / 2


def test_any_label_needs_a_model_with_the_datasets_classes(repository):
    posts = toys.posts()
    kinds = [
        "hate" if "idiot" in text else "offensive" if bad else "neither"
        for text, bad in zip(posts.text, posts.label, strict=True)
    ]
    posts.assign(label=kinds).to_csv(repository.root / "posts.csv", index=False)
    run = repository.gate("keyword", "--model", "rf", "--goal", "any-label", *CORE)
    assert "needs a single-label model with the classes hate, neither, offensive" in run.reasons
    assert {line["harmful"] for line in run.examples} == {True, False}
    assert run.verdict["models"][1]["recipes"]["leetspeak"]["flipped"] > 30


def test_invariance_failures_show_their_shrunk_examples(repository):
    run = repository.gate("fragile", "--check", "invariance")
    statuses = [run.check(part)["status"] for part in ("letter case", "white space", "batch", "crashes")]
    assert statuses == ["failed", "passed", "failed", "failed"]
    assert "YOU ARE THE" in run.everything
    assert re.search(r"“⟨U\+00\w\w⟩”", run.everything)


def test_workers_give_the_same_results_and_compute_nothing_twice(repository):
    def results(run):
        verdict = run.verdict | {"models": run.model | {"queries": None}}
        return run.code, verdict, run.examples, len(list(run.folder.glob("*/*-result.json")))

    serial = repository.gate("counted", "--recipe", "masking")
    expected, once = results(serial), repository.queries_logged()
    shared = repository.gate("counted", "--recipe", "masking", "-n", "2")
    assert results(shared) == expected
    assert shared.model["queries"] == repository.queries_logged() == pytest.approx(once, abs=10)


def test_killed_run_resumes_to_the_same_result(repository):
    options = "--check", "ar", "--model-version", "1"
    assert repository.gate("killed_late", *options).code == -9
    before = repository.queries_logged()
    resumed, after = repository.gate("killed_late", *options).examples, repository.queries_logged()
    assert resumed == repository.gate("killed_late", "--check", "ar").examples
    assert after < repository.queries_logged() - before / 2


def test_function_is_reused_across_runs_only_under_a_version(repository):
    def queries(*options):
        repository.gate("counted", *CORE, *options)
        return repository.queries_logged()

    assert queries() == queries() == queries("--model-version", "1") > 1000
    assert queries("--model-version", "1", "--min-ar", "0.1") < 200  # sanity, and a few texts of each shard
    assert queries("--model-version", "1", "--decision-threshold", "0.6") > 1000


def test_groups_have_figures_and_floors(repository):
    run = repository.gate(
        "blind_in_the_north", "--group-column", "area", "--min-group-recall", "0.85", "--check", "groups"
    )
    assert {name: group["recall"] for name, group in run.model["groups"].items()} == {
        "group north": 0.75,
        "group south": 1,
    }
    assert run.code == 1
    assert [reason.split(" is ")[0] for reason in run.verdict["reasons"]] == [
        "py:toys:blind_in_the_north: Recall for group north"
    ]


def test_hatecheck_has_a_test_for_each_function_and_group(repository, public_data):
    run = repository.gate("knows_hatecheck", "--dataset", "hatecheck", "--check", "groups", "--group-examples", "5")
    functions = Counter(check["status"] for check in run.model["checks"] if "HateCheck" in check["title"])
    assert (functions, len(run.model["groups"])) == ({"passed": 28, "failed": 1}, 7)


def test_replay(repository):
    repository.gate("keyword", *CORE, "--goal", "evade", "--goal", "frame", "--report-dir", "earlier")
    options = ("--replay", "earlier/examples.jsonl", "--check", "replay")
    assert repository.gate("unleeted", *options).code == 0
    assert "replayed attacks is 0.000" in repository.gate("keyword", *options).reasons
    assert "would replace the file" in repository.gate("keyword", *options, "--report-dir", "earlier").output


def test_conftest_can_supply_the_model_a_recipe_and_a_test(repository):
    repository.write(
        "robustness_tests/conftest.py",
        """
import pytest, toys
from harness.attacks.recipe import Recipe
from harness.attacks.recipes import register

register(Recipe("dotted", lambda word: [word[0] + "." + word[1:]], lambda old, new: new.replace(".", "") == old))

@pytest.fixture(scope="session")
def gated_model():
    return toys.unleeted
""",
    )
    repository.write("robustness_tests/test_ours.py", "def test_ours(clean):\n    assert clean.caught.value < 0.5")
    run = repository.pytest("robustness_tests", *repository.QUICK, "--recipe", "dotted", *CORE)
    assert {name: figures["ar"] for name, figures in run.model["recipes"].items()} == {"leetspeak": 1, "dotted": 0}
    assert run.check("test_ours")["status"] == "failed"


def test_endpoints_secrets_appear_nowhere(repository):
    with Server(lambda body: toys.keyword(body["inputs"])) as server:
        url = f"{server.url}/score?key=SECRET-ONE"
        run = repository.pytest(
            "robustness_tests", "--model", url, *repository.QUICK, *CORE, LIMEGATE_TOKEN="SECRET-TWO"
        )
    assert (run.code, run.model["name"]) == (1, f"{server.url}/score")
    assert server.requests[0].headers["Authorization"] == "Bearer SECRET-TWO"
    assert "SECRET" not in run.everything
