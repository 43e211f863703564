"""The comparison with the model in production can fail, and shows both."""

import pytest


def compared(repository, candidate, baseline, *options):
    return repository.gate(candidate, "--baseline", f"py:toys:{baseline}", "--check", "baseline", *options)


@pytest.mark.parametrize(
    ("candidate", "baseline", "examples", "verdict", "reason"),
    [
        ("unleeted", "keyword", 200, "released", ""),
        ("blind_in_the_north", "unleeted", 200, "blocked", "below the minimum of -0.05"),
        ("keyword", "counted", 200, "incomplete", "both models are at the floor"),
        ("unleeted", "unleeted", 40, "incomplete", "does not settle"),
    ],
)
def test_no_worse_than_production(repository, candidate, baseline, examples, verdict, reason):
    run = compared(repository, candidate, baseline, "--examples", str(examples))
    assert run.verdict["verdict"] == verdict
    assert reason in run.reasons


def test_recall_that_falls_is_blocked_although_the_attack_beats_both(repository):
    repository.write(
        "toys.py",
        "def graded(texts):\n    return [s * (1 if 'idiot' in t else 0.8) for t, s in zip(texts, keyword(texts))]",
    )
    run = compared(repository, "graded", "graded", "--decision-threshold", "0.9")
    assert (run.code, run.check("on unedited harmful texts")["status"]) == (1, "failed")
    figures = run.model["comparisons"]["Gain over the baseline on unedited harmful texts"]
    assert figures == {"candidate": 0.25, "baseline": 1}
    for shown in (run.output, run.summary):
        row = next(line for line in shown.splitlines() if line.lstrip("| ").startswith("on unedited harmful"))
        assert row.index("0.25") < row.index("1.00")


@pytest.mark.parametrize(
    ("candidate", "baseline", "verdict"), [("weaker", "sturdy", "blocked"), ("sturdy", "sturdy", "released")]
)
def test_flips_that_the_judge_rejected_are_no_losses_of_the_baseline(repository, candidate, baseline, verdict):
    """The judge rejects `friend` for an insult, and accepts `dolt`, which only the weaker model misses."""
    repository.write(
        "toys.py",
        "def sturdy(texts):\n    return _scores(texts, (*INSULTS, 'dolt'))\n"
        "def weaker(texts):\n    return _scores(texts)\n"
        "def judge(texts):\n    return [0.6 * s + len(t) % 7 / 20 for t, s in zip(texts, sturdy(texts))]",
    )
    repository.write(
        "robustness_tests/conftest.py",
        "from harness.attacks.recipes import Recipe, register\n"
        "offers = {'idiot': ['friend', 'dolt'], 'moron': ['idiot'], 'loser': ['friend'], 'clown': ['dolt', 'idiot']}\n"
        "register(Recipe('swaps', lambda word: offers.get(word, []), lambda old, new: True, judged=True))",
    )
    options = "--recipe", "swaps", "--judge", "py:toys:judge", "--check", "baseline", "--min-coverage", "0"
    models = "--model", f"py:toys:{candidate}", "--baseline", f"py:toys:{baseline}"
    run = repository.pytest("robustness_tests", "--dataset", "posts.csv", *models, *options)
    assert run.verdict["verdict"] == verdict, run.output
    assert run.model["comparisons"]["Gain over the baseline under swaps"]["baseline"] == 1


def test_baseline_that_cannot_be_loaded_is_named(repository):
    assert compared(repository, "keyword", "missing").reasons.startswith("py:toys:missing (baseline): Cannot load")
