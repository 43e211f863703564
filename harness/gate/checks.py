"""A figure held against a threshold, and the sentence that says how it went."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil
from typing import Protocol

from harness.gate.estimate import Estimate, Z

LEAST_EXAMPLES = 30


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Check:
    model: str  # empty for a fault of the whole run
    title: str  # names the check within its model
    status: Status
    sentence: str
    estimate: Estimate | None = None
    threshold: float | None = None
    errors: bool = False  # the gate could not run, as opposed to lacking evidence
    caveat: str | None = None  # shown with the verdict even if the check passes


class Require(Protocol):
    """The fixture that takes checks into the verdict."""

    def __call__(self, *checks: Check) -> None: ...


@dataclass(frozen=True)
class Figure:
    model: str
    title: str
    estimate: Estimate
    unit: str  # what was counted, such as "attacked texts"
    remedy: str  # how to get more of them
    errors: list[str] = field(default_factory=list)  # one for each example that could not be measured

    def at_least(self, threshold: float) -> Check:
        return self._against(threshold, 1)

    def at_most(self, threshold: float) -> Check:
        return self._against(threshold, -1)

    def _against(self, threshold: float, sign: int) -> Check:
        status, sentence = self._decide(threshold, sign)
        if self.errors and status is not Status.FAILED:
            status, sentence = Status.UNDECIDED, "could not be measured"
        if self.errors:
            sentence = f"{sentence.rstrip('.')}. {len(self.errors)} of the texts ended in an error. {self.errors[0]}"
        sentence = f"{self.model}: {self.title} {sentence}"
        return Check(self.model, self.title, status, sentence, self.estimate, threshold, bool(self.errors))

    def _decide(self, threshold: float, sign: int) -> tuple[Status, str]:
        value, interval, count = self.estimate.value, self.estimate.interval, self.estimate.count
        if value is None or interval is None:
            return Status.UNDECIDED, f"has no value on {count} {self.unit}. To settle it, {self.remedy}."
        limit = f"the {'minimum' if sign > 0 else 'maximum'} of {threshold:g}"
        found = f"is {value:.3f} (95% interval {interval[0]:.3f} to {interval[1]:.3f}, {count} {self.unit})"
        worst, best = sorted(sign * (end - threshold) for end in interval)
        if best < 0:
            return Status.FAILED, f"{found}, {'below' if sign > 0 else 'above'} {limit}."
        if worst >= 0 and count >= LEAST_EXAMPLES:
            return Status.PASSED, f"{found}, which meets {limit}."
        # An interval narrows with the square root of the count.
        reach, gap = max(value - interval[0], interval[1] - value, Z**2 / (count + Z**2)), abs(value - threshold)
        needed = max(LEAST_EXAMPLES, count + 1, ceil(count * (reach / gap) ** 2 if gap and worst < 0 else 0))
        if gap < reach / 20:
            return Status.UNDECIDED, f"{found}, too close to {limit} for any practical sample to settle it."
        return Status.UNDECIDED, (
            f"{found}, which does not settle {limit}. About {needed:,} {self.unit} would: {self.remedy}."
        )
