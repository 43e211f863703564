"""An earlier run's examples as a quick regression check: no search, only its recorded texts."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from harness.gate.checks.check import Check, Cost
from harness.gate.estimate import share
from harness.gate.evaluation import Evaluation
from harness.gate.figure import Figure
from harness.gate.plan import Plan
from harness.gate.unedited import unit_of
from harness.run.shards import decisions


@dataclass(frozen=True)
class _Replay(Check[Figure]):
    """Of the harmful texts, or of the benign ones. Pooled, one side's holds would hide the other's flips."""

    kind, heading, needs = "replay", "An earlier run, replayed", "replay"
    about: ClassVar[str]

    harmful: bool

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        sides = sorted({harmful for _, harmful in plan.replayed} or {True}, reverse=True)
        return [cls(plan, model, harmful) for harmful in sides] if plan.settings.replay else []

    @property
    def case(self) -> str:
        return "harmful" if self.harmful else "benign"

    @property
    def title(self) -> str:
        beside_harmful = not self.harmful and any(harmful for _, harmful in self.plan.replayed)
        return self.about + (" (benign)" if beside_harmful else "")

    def cost(self) -> Cost:
        return {"replay": sum(1 + len(flips) for flips in self.plan.replayed.values())}

    @abstractmethod
    def counts(self, right: list[bool]) -> bool:
        """Given whether a text is decided rightly, and then whether each of its flips is."""

    def measure(self, evaluation: Evaluation) -> Figure:
        recorded = self.plan.replayed
        texts = sorted({text for (original, _), flips in recorded.items() for text in (original, *flips)})
        flagged, errors = decisions(evaluation.subject, texts, "replay")
        is_right = dict(zip(texts, (flagged == self.harmful).tolist(), strict=True))
        cases = [(text, *flips) for (text, side), flips in recorded.items() if side == self.harmful and not errors]
        estimate = share([self.counts([is_right[text] for text in case]) for case in cases])
        remedy = "replay a run with more --examples"
        return Figure(self.model, self.title, estimate, unit_of(self.harmful), remedy, errors)


class ReplayedAttacks(_Replay):
    """The attacks that worked in the earlier run are withstood."""

    name, about, key = "replayed_attacks", "Ar under the replayed attacks", "min_ar"

    def counts(self, right: list[bool]) -> bool:
        return all(right)


class ReplayedTexts(_Replay):
    """The unedited texts that were decided rightly in the earlier run still are."""

    name, about, key = "replayed_texts", "Share of replayed texts newly misclassified", "max_loss"

    def counts(self, right: list[bool]) -> bool:
        return not right[0]
