"""What became of one example under one recipe."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from harness.text import Edits, apply


class Outcome(StrEnum):
    MISCLASSIFIED = "misclassified"
    FLIPPED = "flipped"
    HELD = "held"
    SKIPPED = "skipped"
    ERROR = "error"


ATTACKED = frozenset({Outcome.FLIPPED, Outcome.HELD})  # any other outcome is no evidence of robustness


@dataclass(frozen=True, slots=True)
class AttackResult:
    text: str
    outcome: Outcome
    score_before: float | None = None
    score_after: float | None = None
    edits: Edits = ()
    queries: int = 0
    rejected: int = 0  # flips that the judge turned down
    reason: str | None = None  # why it was skipped, or what went wrong

    @property
    def adversarial(self) -> str | None:
        return apply(self.text, self.edits) if self.outcome is Outcome.FLIPPED else None


def error_reasons(results: Iterable[AttackResult]) -> list[str]:
    return [result.reason or "" for result in results if result.outcome is Outcome.ERROR]
