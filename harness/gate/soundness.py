"""Whether the evaluation itself is sound. A broken model can look perfectly robust, or hopelessly weak."""

from collections.abc import Sequence

import numpy as np

from harness.data.dataset import Dataset
from harness.gate.findings import Unedited
from harness.run.jobs import Error, Scored, ScoreJob, errors
from harness.run.samples import balanced
from harness.run.shards import fill
from harness.run.subject import Subject
from harness.scoring.model import Floats
from harness.scoring.scorer import SCORE_TOLERANCE

SANITY_TEXTS = 64


def fault_in_answers(subject: Subject, dataset: Dataset) -> str | None:
    """From two calls on a few texts, so that a wrong set-up costs few queries."""
    probe = balanced(dataset, SANITY_TEXTS, subject.settings.seed)
    if failures := errors(first := fill(subject, ScoreJob("first call"), probe)):
        return _unscored(failures)
    if failures := errors(again := fill(subject, ScoreJob("second call", afresh=True), probe)):
        return _unscored(failures)
    if (moved := np.abs(_rows(first) - _rows(again)).max()) > SCORE_TOLERANCE:
        return f"Scores change between calls, by up to {moved:.3f}. Is dropout on, or is this another version?"
    if len({example.harmful for example in probe}) > 1 and not np.ptp(_rows(first), axis=0).any():
        return f"The output is constant: each of {len(probe)} texts gets the same score."
    return None


def fault_in_decisions(unedited: Unedited) -> str | None:
    if unedited.errors:
        return _unscored(unedited.errors)
    if not (unedited.caught.count and unedited.false_alarms.count):
        return None
    allowed, flagged = np.sum(unedited.confusion, axis=0)
    if not (allowed and flagged):
        return f"The decision is constant: the model flags {'every' if flagged else 'no'} text. Check its threshold."
    if unedited.harmful.auc is not None and unedited.harmful.auc < 0.4:
        return (
            f"The labels look inverted: benign texts score higher than harmful ones (AUC {unedited.harmful.auc:.2f}). "
            "Check --harmful-outputs and --harmful-labels."
        )
    return None


def _unscored(failures: list[str]) -> str:
    return f"{len(failures)} unedited texts could not be scored. {failures[0]}"


def _rows(results: Sequence[Scored | Error]) -> Floats:
    return np.array([result.probabilities for result in results if isinstance(result, Scored)])
