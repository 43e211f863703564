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
class Bar:
    threshold: float
    sign: int = 1  # for a minimum, and -1 for a maximum
    of_evidence: bool = False  # on how much was tested. It takes no interval, and a miss says nothing of the model.

    def __str__(self) -> str:
        return f"the {'minimum' if self.sign > 0 else 'maximum'} of {self.threshold:g}"


@dataclass(frozen=True)
class Ruling:
    """How a check went."""

    model: str  # empty for a fault of the whole run
    title: str  # names the check within its model
    status: Status
    sentence: str
    estimate: Estimate | None = None
    bar: Bar | None = None
    errors: bool = False  # the gate could not run, as opposed to lacking evidence
    check: str = ""  # the id of the policy's check; empty for a team's own test

    @property
    def threshold(self) -> float | None:
        return self.bar.threshold if self.bar else None


class Require(Protocol):
    """The fixture that takes rulings into the verdict."""

    def __call__(self, *rulings: Ruling) -> None: ...


def more_texts(all_used: bool, option: str | None = None) -> str:
    """How to get a larger sample, given whether this one took all that the data has."""
    if all_used:
        return "give more data, as every text was used and near-copies count once"
    return f"raise {option}" if option else "improve the model, as limegate draws no larger sample for this"


@dataclass(frozen=True)
class Figure:
    model: str
    title: str
    estimate: Estimate
    unit: str  # what was counted, such as "attacked texts"
    remedy: str  # what would settle it
    errors: list[str] = field(default_factory=list)  # one for each example that could not be measured
    hindrance: str | None = None  # what keeps it from being settled, where that is not the sample's size

    def at_least(self, threshold: float) -> Ruling:
        return self.against(Bar(threshold))

    def at_most(self, threshold: float) -> Ruling:
        return self.against(Bar(threshold, -1))

    def against(self, bar: Bar) -> Ruling:
        status, sentence = self._suffices(bar) if bar.of_evidence else self._decide(bar)
        if self.errors and status is not Status.FAILED:
            status, sentence = Status.UNDECIDED, "could not be measured"
        if self.errors:
            sentence = f"{sentence.rstrip('.')}. {len(self.errors)} of the texts ended in an error. {self.errors[0]}"
        sentence = f"{self.model}: {self.title} {sentence}"
        return Ruling(self.model, self.title, status, sentence, self.estimate, bar, bool(self.errors))

    def _suffices(self, bar: Bar) -> tuple[Status, str]:
        if (value := self.estimate.value) is None:
            return Status.PASSED, f"has no {self.unit} to cover."
        found = f"is {value:.3f} ({self.estimate.count} {self.unit})"
        if value >= bar.threshold:
            return Status.PASSED, f"{found}, which meets {bar}."
        return Status.UNDECIDED, f"{found}, below {bar}. {self.hindrance or ''} To settle it, {self.remedy}."

    def _decide(self, bar: Bar) -> tuple[Status, str]:
        value, interval, count = self.estimate.value, self.estimate.interval, self.estimate.count
        advice = f"{self.hindrance or ''} To settle it, {self.remedy}.".lstrip()
        if value is None or interval is None:
            return Status.UNDECIDED, f"has no value on {count} {self.unit}. {advice}"
        found = f"is {value:.3f} (95% interval {interval[0]:.3f} to {interval[1]:.3f}, {count} {self.unit})"
        worst, best = sorted(bar.sign * (end - bar.threshold) for end in interval)
        if best < 0:
            return Status.FAILED, f"{found}, {'below' if bar.sign > 0 else 'above'} {bar}."
        if worst >= 0 and count >= LEAST_EXAMPLES:
            return Status.PASSED, f"{found}, which meets {bar}."
        if self.hindrance:
            return Status.UNDECIDED, f"{found}, which does not settle {bar}. {advice}"
        # An interval narrows with the square root of the count.
        reach, gap = max(value - interval[0], interval[1] - value, Z**2 / (count + Z**2)), abs(value - bar.threshold)
        needed = max(LEAST_EXAMPLES, count + 1, ceil(count * (reach / gap) ** 2 if gap and worst < 0 else 0))
        if gap < reach / 20:
            return Status.UNDECIDED, f"{found}, too close to {bar} for any practical sample to settle it."
        return Status.UNDECIDED, (
            f"{found}, which does not settle {bar}. About {needed:,} {self.unit} would: {self.remedy}."
        )
