import numpy as np
import pandas as pd
import pytest
from engine import plan_of, subject_of

from harness.attacks.search.result import AttackResult, Outcome
from harness.data.dataset import Dataset
from harness.gate import unedited
from harness.gate.figure import Ruling, Status
from harness.gate.record import Record
from harness.gate.robustness import Attack
from harness.scoring.load import as_model
from harness.settings import Goal, Settings

SETTINGS = Settings(model=("rf", "cnn"), recipe=("typo", "masking"), check="clean")
IDS = "sanity", "recall", "false_positive_rate"
PASSED = [Ruling(model, "", Status.PASSED, "", check=check) for model in SETTINGS.model for check in IDS]


def run_of(checks, findings=()):
    return Record(plan_of(SETTINGS), list(findings), checks)


def attack(recipe, outcome):
    return Attack("rf", Goal.EVADE, recipe, [AttackResult("text", outcome)], [(None, True)], [])


@pytest.mark.parametrize(
    ("extra", "verdicts"),
    [
        ([], ("released", "released", "released")),
        ([("rf", Status.UNDECIDED)], ("incomplete", "incomplete", "released")),
        ([("rf", Status.UNDECIDED), ("cnn", Status.FAILED)], ("blocked", "incomplete", "blocked")),
        ([("", Status.UNDECIDED)], ("incomplete", "incomplete", "incomplete")),
    ],
)
def test_verdict_of_the_run_and_of_each_model(extra, verdicts):
    run = run_of(PASSED + [Ruling(model, "Extra", status, "") for model, status in extra])
    assert tuple(map(run.verdict, (None, "rf", "cnn"))) == verdicts


def test_each_required_check_is_needed():
    assert {run_of([check for check in PASSED if check is not gone]).verdict() for gone in PASSED} == {"incomplete"}


def test_ruling_with_a_checks_title_does_not_stand_in_for_it():
    others = [ruling for ruling in PASSED if (ruling.model, ruling.check) != ("rf", "recall")]
    assert run_of([*others, Ruling("rf", "Clean recall", Status.PASSED, "")]).verdict() == "incomplete"


def test_error_in_an_attack_that_no_check_reads():
    assert run_of(PASSED, [attack("typo", Outcome.HELD)]).verdict() == "released"
    assert run_of(PASSED, [attack("typo", Outcome.ERROR)]).verdict() == "incomplete"


def test_worst_case_needs_every_recipe():
    attacks = [attack("typo", Outcome.HELD), attack("masking", Outcome.FLIPPED)]
    assert run_of(PASSED, attacks[:1]).worst_case("rf", Goal.EVADE) is None
    assert run_of(PASSED, attacks).worst_case("rf", Goal.EVADE).ar.estimate.value == 0


def test_clean_figures_weigh_each_class_by_its_share_of_the_dataset(tmp_path, monkeypatch):
    """All 20 hateful rows are missed and all 180 rude ones caught. Of the 20 benign ones, 5 are flagged."""
    monkeypatch.setattr(unedited, "ROWS_PER_CLASS", 20)
    labels = np.repeat([0, 1, 2], [20, 180, 20])
    rows = pd.DataFrame({"text": [str(number) for number in range(220)], "label": labels})
    model = as_model(lambda texts: [0.9 if text.isdigit() and 20 <= int(text) < 205 else 0.1 for text in texts])
    dataset = Dataset("numbers", rows, ("hate", "rude", "fine"), (0, 1))
    found = unedited.measure_unedited(subject_of(model, tmp_path), dataset)
    figures = found.caught.value, found.false_alarms.value, found.accuracy.value, found.harmful.precision
    assert figures == pytest.approx((180 / 200, 5 / 20, 195 / 220, 180 / 185))
    assert found.confusion == [[20, 0], [0, 20], [15, 5]]
