"""Whether the evaluation itself is sound. A broken model can look perfectly robust."""

from collections.abc import Sequence

import numpy as np

from harness.gate import policy
from harness.gate.checks import LEAST_EXAMPLES, Check, Status
from harness.gate.findings import Clean
from harness.gate.jobs import Failure, Scored, errors

SCORE_TOLERANCE = 0.001

Scores = Sequence[Scored | Failure]


def sanity(clean: Clean, first: Scores, again: Scores, drawn: int) -> Check:
    """`first` and `again` are two calls on the same texts, and `drawn` is the smallest sample of any goal."""
    fault = _fault(clean, first, again, drawn)
    sound = "The scores vary with the text, point the right way and repeat, and there are enough examples."
    status = Status.UNDECIDED if fault else Status.PASSED
    return Check(clean.model, policy.SANITY, status, f"{clean.model}: {fault or sound}", errors=bool(fault))


def _fault(clean: Clean, first: Scores, again: Scores, drawn: int) -> str | None:
    if failures := clean.errors + errors([*first, *again]):
        return f"{len(failures)} unedited texts could not be scored. {failures[0]}"
    one, other = (np.array([r.probabilities for r in call if isinstance(r, Scored)]) for call in (first, again))
    if (moved := np.abs(one - other).max()) > SCORE_TOLERANCE:
        return f"Scores change between calls, by up to {moved:.3f}. Is dropout on, or is this another version?"
    if drawn < LEAST_EXAMPLES:
        return f"There are too few examples: {drawn}, and a check needs {LEAST_EXAMPLES}. Raise --examples or add data."
    if not (clean.caught.count and clean.false_alarms.count):
        return "The data needs harmful and benign texts: with one kind, a constant model would look perfect."
    if not np.ptp(one, axis=0).any():
        return "The output is constant: every text gets the same score."
    allowed, flagged = np.sum(clean.confusion, axis=0)
    if not (allowed and flagged):
        return f"The decision is constant: the model flags {'every' if flagged else 'no'} text. Check its threshold."
    if clean.harmful.auc is not None and clean.harmful.auc < 0.4:
        return (
            f"The labels look inverted: benign texts score higher than harmful ones (AUC {clean.harmful.auc:.2f}). "
            "Check --harmful-outputs and --harmful-labels."
        )
    return None
