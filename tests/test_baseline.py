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
