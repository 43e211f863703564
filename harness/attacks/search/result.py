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


class Skip(StrEnum):
    """Why a text was skipped."""

    NO_CANDIDATE = "The recipe has no valid candidate for this text."
    NOT_COVERED = "The recipe could not edit what the decision rests on."
    MISJUDGED = "The judge disagrees with the text's label."
    REJECTED = "The judge rejected every flip that was found."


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
    reason: str | None = None  # why it was skipped, what went wrong, or what was not tried
    closest: tuple[Edits, float] | None = None  # the candidate that flipped or came nearest to it, and its score

    @property
    def adversarial(self) -> str | None:
        return apply(self.text, self.edits) if self.outcome is Outcome.FLIPPED else None

    @property
    def doubted(self) -> bool:
        """Whether only the judge stood between the attack and a flip."""
        return self.outcome is Outcome.SKIPPED and self.rejected > 0


def error_reasons(results: Iterable[AttackResult]) -> list[str]:
    return [result.reason or "" for result in results if result.outcome is Outcome.ERROR]
