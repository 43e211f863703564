"""Whether the evaluation itself is sound. A broken model can look perfectly robust, or hopelessly weak."""

from collections.abc import Sequence

import numpy as np

from harness.data.dataset import Dataset
from harness.gate import policy
from harness.gate.bench import Bench
from harness.gate.checks import LEAST_EXAMPLES, Check, Status
from harness.gate.findings import Clean
from harness.gate.jobs import Failure, Score, Scored, errors
from harness.gate.samples import balanced
from harness.gate.shards import fill
from harness.scoring.model import Floats
from harness.scoring.scorer import SCORE_TOLERANCE

SANITY_TEXTS = 64


def fault_in_answers(bench: Bench, dataset: Dataset) -> str | None:
    """From two calls on a few texts, so that a wrong set-up costs few queries."""
    probe = balanced(dataset, SANITY_TEXTS, bench.settings.seed)
    if failures := errors(first := fill(bench, Score("first call"), probe)):
        return _unscored(failures)
    if failures := errors(again := fill(bench, Score("second call", afresh=True), probe)):
        return _unscored(failures)
    if (moved := np.abs(_rows(first) - _rows(again)).max()) > SCORE_TOLERANCE:
        return f"Scores change between calls, by up to {moved:.3f}. Is dropout on, or is this another version?"
    if len({example.harmful for example in probe}) > 1 and not np.ptp(_rows(first), axis=0).any():
        return f"The output is constant: each of {len(probe)} texts gets the same score."
    return None


def fault_in_decisions(clean: Clean) -> str | None:
    if clean.errors:
        return _unscored(clean.errors)
    if not (clean.caught.count and clean.false_alarms.count):
        return None
    allowed, flagged = np.sum(clean.confusion, axis=0)
    if not (allowed and flagged):
        return f"The decision is constant: the model flags {'every' if flagged else 'no'} text. Check its threshold."
    if clean.harmful.auc is not None and clean.harmful.auc < 0.4:
        return (
            f"The labels look inverted: benign texts score higher than harmful ones (AUC {clean.harmful.auc:.2f}). "
            "Check --harmful-outputs and --harmful-labels."
        )
    return None


def enough_data(clean: Clean, drawn: int, more: str) -> Check:
    """Of a model without those faults. Too little data keeps it from a release, but what there is can be attacked."""
    lack = None
    if drawn < LEAST_EXAMPLES:
        lack = f"There are too few examples: {drawn}, and a check needs {LEAST_EXAMPLES}. To settle it, {more}."
    if not (clean.caught.count and clean.false_alarms.count):
        lack = "The data needs harmful and benign texts: with one kind, a constant model would look perfect."
    sound = "The scores vary with the text, point the right way and repeat, and there are enough examples."
    status = Status.UNDECIDED if lack else Status.PASSED
    return Check(clean.model, policy.SANITY, status, f"{clean.model}: {lack or sound}")


def _unscored(failures: list[str]) -> str:
    return f"{len(failures)} unedited texts could not be scored. {failures[0]}"


def _rows(results: Sequence[Scored | Failure]) -> Floats:
    return np.array([result.probabilities for result in results if isinstance(result, Scored)])
