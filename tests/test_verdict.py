import numpy as np
import pandas as pd
import pytest

from harness.attacks.search.result import AttackResult, Outcome
from harness.cache import Store
from harness.settings.configuration import Configuration
from harness.data.dataset import Dataset
from harness.data.public import starter
from harness.gate import clean
from harness.run.subject import Subject
from harness.gate.figure import Bar, Ruling, Status
from harness.gate.robustness import Attack
from harness.gate.record import Record
from harness.scoring.load import as_model
from harness.settings import Goal, Settings

SETTINGS = Settings(model=("rf", "cnn"), recipe=("typo", "masking"), check="clean")
BARS = {"Sanity": None, "Clean recall": Bar(0.7), "False-positive rate": Bar(0.2, -1)}
PASSED = [Ruling(model, title, Status.PASSED, "", bar=bar) for model in SETTINGS.model for title, bar in BARS.items()]


def run_of(checks, findings=()):
    return Record(Configuration(SETTINGS, SETTINGS), starter(), list(findings), checks)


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


def test_error_in_an_attack_that_no_check_reads():
    assert run_of(PASSED, [attack("typo", Outcome.HELD)]).verdict() == "released"
    assert run_of(PASSED, [attack("typo", Outcome.ERROR)]).verdict() == "incomplete"


def test_worst_case_needs_every_recipe():
    attacks = [attack("typo", Outcome.HELD), attack("masking", Outcome.FLIPPED)]
    assert run_of(PASSED, attacks[:1]).worst_case("rf", Goal.EVADE) is None
    assert run_of(PASSED, attacks).worst_case("rf", Goal.EVADE).ar.estimate.value == 0


def test_clean_figures_weigh_each_class_by_its_share_of_the_dataset(tmp_path, monkeypatch):
    """All 20 hateful rows are missed and all 180 rude ones caught. Of the 20 benign ones, 5 are flagged."""
    monkeypatch.setattr(clean, "ROWS_PER_CLASS", 20)
    labels = np.repeat([0, 1, 2], [20, 180, 20])
    rows = pd.DataFrame({"text": [str(number) for number in range(220)], "label": labels})
    model = as_model(lambda texts: [0.9 if text.isdigit() and 20 <= int(text) < 205 else 0.1 for text in texts])
    dataset = Dataset("numbers", rows, ("hate", "rude", "fine"), (0, 1))
    found = clean.measure_unedited(Subject("model", model, Settings(), Store(tmp_path)), dataset)
    figures = found.caught.value, found.false_alarms.value, found.accuracy.value, found.harmful.precision
    assert figures == pytest.approx((180 / 200, 5 / 20, 195 / 220, 180 / 185))
    assert found.confusion == [[20, 0], [0, 20], [15, 5]]
