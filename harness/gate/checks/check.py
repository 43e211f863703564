"""One thing that the policy asks of one model. pytest and `evaluate` both run these."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Self, TypeVar

from harness.gate.evaluation import Evaluation
from harness.gate.figure import Bar, Figure, Ruling
from harness.gate.plan import Plan
from harness.settings import ModelSettings

Found = TypeVar("Found")

Cost = dict[Hashable, int]  # the most queries for each step of work. Checks that share a step give it the same key.


@dataclass(frozen=True)
class Check(ABC, Generic[Found]):
    """A subclass's docstring says what must hold. It describes the test in pytest and in the report."""

    name: ClassVar[str]  # its test is test_NAME
    kind: ClassVar[str]  # what --check takes
    heading: ClassVar[str]  # in the report
    key: ClassVar[str | None] = None  # the setting with its threshold, which starts with min_ or max_
    needs: ClassVar[str | None] = None  # a setting without which it has nothing to check
    attacks: ClassVar[bool] = False
    decides: ClassVar[bool] = True  # false, if almost any model passes it
    leads: ClassVar[bool] = False  # among the reasons for a verdict

    plan: Plan
    model: str

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        """Those that the settings and the data call for, such as one for each recipe."""
        return [cls(plan, model)]

    @classmethod
    def is_implied(cls, attacking: bool) -> bool:
        """Whether it runs although --check leaves its kind out, given whether some other check attacks."""
        return False

    @property
    def case(self) -> str:
        """What tells it from the others of its class."""
        return ""

    @property
    def id(self) -> str:
        return f"{self.name}[{self.case}]" if self.case else self.name

    @property
    @abstractmethod
    def title(self) -> str:
        """For people."""

    @property
    def thresholds(self) -> ModelSettings:
        return self.plan.settings.for_model(self.model)

    @property
    def bar(self) -> Bar:
        assert self.key
        return Bar(getattr(self.thresholds, self.key), -1 if self.key.startswith("max_") else 1)

    def cost(self) -> Cost:
        """Beyond the scores of unedited texts, which every run has. The run's ceiling on queries is made of these."""
        return {}

    @abstractmethod
    def measure(self, evaluation: Evaluation) -> Found:
        """All the work. The report shows what this finds, if it knows how."""

    def rule(self, found: Found) -> Ruling:
        """A check that finds anything but a figure or a ruling overrides this."""
        assert isinstance(found, Figure | Ruling)
        return found.against(self.bar) if isinstance(found, Figure) else found

    def ruling(self, found: Found) -> Ruling:
        """With this check's id, without which the verdict takes the check for missing."""
        return replace(self.rule(found), check=self.id)
