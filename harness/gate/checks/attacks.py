"""The model's decisions survive an attacker who knows which words it leans on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from harness.gate.checks.check import Check, Cost, Found
from harness.gate.evaluation import EXPLAINED_FLIPS, FLIP_SAMPLES, Evaluation
from harness.gate.figure import Figure, Ruling
from harness.gate.plan import Plan
from harness.gate.robustness import (
    Attack,
    Coverage,
    WorstCase,
    ar_title,
    coverage_title,
    resilience_title,
    worst_case_title,
)
from harness.settings import Goal, ModelSettings

BESIDE_THE_BUDGET = 5  # for each attacked text: three for coverage, the closest candidate, and another model's flip


def attack_cost(plan: Plan, goal: Goal, recipes: Sequence[str] = ()) -> Cost:
    """Of these recipes, or else of all that serve the goal."""
    searching = len(plan.samples[goal].examples) * (plan.settings.query_budget + BESIDE_THE_BUDGET)
    names = recipes or [recipe.name for recipe in plan.recipes.chosen(goal)]
    return {("attack", goal, name): searching + 2 * EXPLAINED_FLIPS * FLIP_SAMPLES for name in names}


@dataclass(frozen=True)
class ForEachRecipe(Check[Found]):
    attacks = True

    goal: Goal
    recipe: str

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [cls(plan, model, goal, recipe) for goal, recipe in plan.attacks]

    @property
    def case(self) -> str:
        return self.recipe if self.goal is Goal.EVADE else f"{self.recipe}-{self.goal}"

    @property
    def thresholds(self) -> ModelSettings:
        return self.plan.settings.for_model(self.model, self.recipe)

    def cost(self) -> Cost:
        return attack_cost(self.plan, self.goal, [self.recipe])


@dataclass(frozen=True)
class _ForEachGoal(Check[Found]):
    attacks = True

    goal: Goal

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [cls(plan, model, goal) for goal in plan.settings.goal]

    @property
    def case(self) -> str:
        return self.goal.value

    def cost(self) -> Cost:
        return attack_cost(self.plan, self.goal)


class AdversarialRobustness(ForEachRecipe[Attack]):
    """What the model gets right, it still gets right after this recipe has edited it."""

    name, kind, heading, key = "adversarial_robustness", "ar", "Robustness to each recipe", "min_ar"

    @property
    def title(self) -> str:
        return ar_title(self.goal, self.recipe)

    def measure(self, evaluation: Evaluation) -> Attack:
        return evaluation.attack(self.goal, self.recipe)

    def rule(self, found: Attack) -> Ruling:
        return found.ar.against(self.bar)


class Resilience(ForEachRecipe[Figure]):
    """The model is robust for how much its explanations give away: Ar divided by DoE."""

    name, kind, heading, key = "resilience", "resilience", "Resilience to each recipe", "min_resilience"
    decides = False  # a low DoE raises it however weak the model is

    @property
    def title(self) -> str:
        return resilience_title(self.goal, self.recipe)

    def cost(self) -> Cost:
        return super().cost() | {("LIME", self.goal): self.plan.lime_queries[self.goal]}

    def measure(self, evaluation: Evaluation) -> Figure:
        return evaluation.attack(self.goal, self.recipe).resilience(evaluation.explainability(self.goal))


class WorstCaseAr(_ForEachGoal[WorstCase]):
    """What the model gets right, it still gets right when the attacker may pick any recipe."""

    name, kind, heading, key = "worst_case", "worst-case", "Robustness to all recipes", "min_ar"
    leads = True

    @property
    def title(self) -> str:
        return worst_case_title(self.goal)

    def measure(self, evaluation: Evaluation) -> WorstCase:
        return evaluation.worst_case(self.goal)

    def rule(self, found: WorstCase) -> Ruling:
        return found.ar.against(self.bar)


class OfCoverage(Check[Coverage]):
    kind, heading, key = "coverage", "How much the recipes tested", "min_coverage"
    decides = False

    @classmethod
    def is_implied(cls, attacking: bool) -> bool:
        """An attack is evidence only as far as it reached."""
        return attacking

    def rule(self, found: Coverage) -> Ruling:
        return found.at_least(self.bar.threshold)


class SampleCoverage(OfCoverage, _ForEachGoal[Coverage]):
    """The recipes could edit what the model's decisions rest on. Where they could not, holding proves nothing."""

    name = "coverage"

    @classmethod
    def each(cls, plan: Plan, model: str) -> Sequence[Self]:
        return [check for check in super().each(plan, model) if plan.edits_for(check.goal)]

    @property
    def title(self) -> str:
        return coverage_title(self.goal)

    def measure(self, evaluation: Evaluation) -> Coverage:
        return evaluation.worst_case(self.goal).coverage
