"""The one list of checks, and which of them a policy holds."""

from collections import Counter
from typing import Any

from harness.attacks.catalogue import Catalogue
from harness.errors import SettingsError
from harness.extras import require_paper
from harness.gate.checks import attacks, baseline, groups, invariance, replay, unedited
from harness.gate.checks.check import Check, Cost
from harness.gate.plan import Plan
from harness.run.workspace import Workspace
from harness.settings import Settings

# In the order in which they run. pytest makes a test of each.
CHECKS: tuple[type[Check[Any]], ...] = (
    unedited.Sanity,
    unedited.Recall,
    unedited.FalsePositiveRate,
    attacks.AdversarialRobustness,
    attacks.Resilience,
    attacks.WorstCaseAr,
    attacks.SampleCoverage,
    groups.GroupCoverage,
    invariance.DecisionSurvives,
    invariance.BatchIndependence,
    invariance.AnyUnicode,
    groups.GroupFigures,
    groups.GroupRecall,
    groups.GroupAr,
    groups.GroupFalsePositiveRate,
    groups.HatefulCases,
    groups.HarmlessCases,
    baseline.NoLessRecall,
    baseline.NoMoreFalsePositives,
    baseline.NoWorseUnderAttack,
    replay.ReplayedAttacks,
    replay.ReplayedTexts,
)


def kinds(settings: Settings) -> list[str]:
    """Those that the policy lists, or else all."""
    return list(settings.check or dict.fromkeys(check.kind for check in CHECKS))


def validate(settings: Settings, recipes: Catalogue) -> None:
    """Refuses a policy that asks for what is unknown or not installed, or contradicts itself."""
    if settings.explainer == "lime":
        require_paper("lime", "--explainer lime")
    known = kinds(Settings())
    if unknown := [kind for kind in settings.check if kind not in known]:
        raise SettingsError(f"Unknown check {unknown[0]!r}. The kinds are: {', '.join(known)}.")
    for goal in settings.goal:
        if not recipes.chosen(goal):
            raise SettingsError(f"None of these recipes serves the goal {goal}. Add one with --recipe.")
    for check in CHECKS if settings.check else ():
        if check.needs and (check.kind in settings.check) != bool(getattr(settings, check.needs)):
            raise SettingsError(
                f"The policy lists its checks, so it needs both --check {check.kind} and --{check.needs}, or neither."
            )


def required(plan: Plan) -> list[Check[Any]]:
    """The checks that the run's models must pass. One that never reports leaves the verdict incomplete."""
    found, listed = [], kinds(plan.settings)
    for model in plan.settings.model:
        every = [one for check in CHECKS for one in check.each(plan, model)]
        attacking = any(check.attacks for check in every if check.kind in listed)
        held = [check for check in every if check.kind in listed or check.is_implied(attacking)]
        if not any(check.decides for check in held):
            raise SettingsError("Under this policy almost any model would pass. Add a kind with --check, such as ar.")
        if twice := [check for check, times in Counter(check.id for check in held).items() if times > 1]:
            raise SettingsError(f"Two checks would be called {twice[0]}. Give your recipe another name.")
        found += held
    return found


def limit_queries(checks: list[Check[Any]], workspace: Workspace) -> int:
    """Sets each model's ceiling, and returns it: twice the plan, as a text is sent again if its batch failed."""
    steps: Cost = {}
    for check in {check.id: check for check in checks}.values():
        steps |= check.cost()
    ceiling = 2 * sum(steps.values())
    for model in workspace.settings.all_models:
        with workspace.ledger(model).account() as account:
            account.ceiling = ceiling
    return ceiling


def announcement(plan: Plan, ceiling: int) -> str:
    models, dataset = ", ".join(plan.settings.all_models), plan.dataset
    return f"limegate: {models} on {dataset.name} ({len(dataset):,} rows), up to {ceiling:,} queries to each model"
