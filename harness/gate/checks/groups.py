"""A good average does not hide a group that the model fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from harness.data.groups import LABEL
from harness.errors import SettingsError
from harness.gate.checks.attacks import BESIDE_THE_BUDGET, OfCoverage, attack_cost
from harness.gate.checks.check import Check, Cost, Found
from harness.gate.evaluation import Evaluation
from harness.gate.figure import Figure, Ruling, Status
from harness.gate.groups import FALSE_POSITIVES, RECALL, UNEDITED_ROWS, flagged_share, group_attacks, group_figures
from harness.gate.plan import Plan
from harness.gate.robustness import Coverage, coverage_title, worst_case_title


@dataclass(frozen=True)
class _ForEachGroup(Check[Found]):
    kind, heading = "groups", "Groups"
    attacks = True

    group: str

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [cls(plan, model, group) for group in plan.groups]

    @property
    def case(self) -> str:
        return self.group

    def cost(self) -> Cost:
        settings = self.plan.settings
        attacks = attack_cost(self.plan, settings.goal[0])
        own = len(attacks) * settings.group_examples * (settings.query_budget + BESIDE_THE_BUDGET)
        return attacks | {("group", self.group): own + 2 * UNEDITED_ROWS}


class GroupCoverage(OfCoverage, _ForEachGroup[Coverage]):
    """The recipes could edit what the model's decisions rest on in this group too."""

    name = "group_coverage"

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return super().each(plan, model) if plan.edits_for(plan.settings.goal[0]) else []

    @property
    def title(self) -> str:
        return coverage_title(self.plan.settings.goal[0], self.group)

    def measure(self, evaluation: Evaluation) -> Coverage:
        return group_attacks(evaluation, self.group).coverage


class GroupFigures(_ForEachGroup[Ruling]):
    """Recall, false positives and worst-case Ar can be measured for this group."""

    name = "group"
    decides = False

    @property
    def title(self) -> str:
        return f"Figures for {self.group}"

    def measure(self, evaluation: Evaluation) -> Ruling:
        group = group_figures(evaluation, self.group)
        errors = [error for figure in (group.recall, group.ar, group.false_positive_rate) for error in figure.errors]
        found = f"recall {group.recall.estimate}, false-positive rate {group.false_positive_rate.estimate}"
        sentence = (
            f"{self.model}: {self.group} has {found} and worst-case Ar {group.ar.estimate}. {''.join(errors[:1])}"
        )
        status = Status.UNDECIDED if errors else Status.PASSED
        return Ruling(self.model, self.title, status, sentence.strip(), errors=bool(errors))


class _Floor(_ForEachGroup[Figure]):
    """There is none unless the policy sets its key."""

    key: ClassVar[str]

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        if getattr(plan.settings.for_model(model), cls.key) is None:
            return []
        if not plan.groups:
            raise SettingsError("The policy has floors for groups, but the data has none. Name a --group-column.")
        return super().each(plan, model)


class GroupRecall(_Floor):
    """Unedited abuse in this group is caught."""

    name, key = "group_recall", "min_group_recall"

    @property
    def title(self) -> str:
        return RECALL.format(self.group)

    def measure(self, evaluation: Evaluation) -> Figure:
        return group_figures(evaluation, self.group).recall


class GroupAr(_Floor):
    """What the model gets right in this group, it still gets right when the attacker may pick any recipe."""

    name, key = "group_ar", "min_group_ar"
    leads = True

    @property
    def title(self) -> str:
        return worst_case_title(self.plan.settings.goal[0], self.group)

    def measure(self, evaluation: Evaluation) -> Figure:
        return group_figures(evaluation, self.group).ar


class GroupFalsePositiveRate(_Floor):
    """Ordinary talk in this group is let through."""

    name, key = "group_false_positive_rate", "max_group_false_positive_rate"

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        """A harmful label has no benign texts."""
        return [check for check in super().each(plan, model) if not check.group.startswith(LABEL)]

    @property
    def title(self) -> str:
        return FALSE_POSITIVES.format(self.group)

    def measure(self, evaluation: Evaluation) -> Figure:
        return group_figures(evaluation, self.group).false_positive_rate


@dataclass(frozen=True)
class _FunctionalTest(Check[Figure]):
    kind, heading = "groups", "Groups"
    hateful: ClassVar[bool]

    functionality: str

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [cls(plan, model, name) for name, hateful in plan.functionalities.items() if hateful == cls.hateful]

    @property
    def case(self) -> str:
        return self.functionality

    @property
    def title(self) -> str:
        return f"Share flagged in HateCheck's {self.functionality}"

    def cost(self) -> Cost:
        return {"functional tests": len(self.plan.dataset)}

    def measure(self, evaluation: Evaluation) -> Figure:
        cases = self.plan.dataset.where(self.plan.dataset.rows.functionality == self.functionality)
        return flagged_share(evaluation, cases, self.hateful, self.title)


class HatefulCases(_FunctionalTest):
    """The cases of one of HateCheck's hateful tests are flagged."""

    name, key, hateful = "hatecheck_hateful", "min_recall", True


class HarmlessCases(_FunctionalTest):
    """The cases of one of HateCheck's harmless tests are not flagged."""

    name, key, hateful = "hatecheck_harmless", "max_false_positive_rate", False
