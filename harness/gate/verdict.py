"""The verdict. Only a policy whose every check reported a pass gives `released`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from harness.configuration import Configuration
from harness.data.dataset import Dataset
from harness.gate import policy
from harness.gate.checks import Check, Status
from harness.gate.findings import Attack, Finding, WorstCase
from harness.gate.weakening import weakenings
from harness.settings import Goal, Kind, Settings

F = TypeVar("F", bound=Finding)

MISSING = "Missing checks"


class Verdict(StrEnum):
    RELEASED = "released"
    BLOCKED = "blocked"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Run:
    """A finished run: what was asked for, what was found, and the checks that the tests reported."""

    configuration: Configuration
    dataset: Dataset
    findings: list[Finding]
    reported: list[Check]

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    def found(self, kind: type[F], model: str) -> list[F]:
        return [finding for finding in self.findings if isinstance(finding, kind) and finding.model == model]

    def attacks(self, model: str, goal: Goal) -> list[Attack]:
        """In the policy's order."""
        found = {attack.recipe: attack for attack in self.found(Attack, model) if attack.goal is goal}
        return [found[recipe.name] for recipe in policy.recipes_for(goal, self.settings) if recipe.name in found]

    def worst_case(self, model: str, goal: Goal) -> WorstCase | None:
        """None unless every recipe ran: fewer would overstate it."""
        attacks = self.attacks(model, goal)
        return WorstCase(attacks) if len(attacks) == len(policy.recipes_for(goal, self.settings)) else None

    @cached_property
    def required(self) -> dict[Kind, list[str]]:
        return policy.required(self.settings, self.dataset)

    @cached_property
    def checks(self) -> list[Check]:
        """Those reported, in the policy's order, and an undecided one for all that is missing or broken."""
        required = [title for titles in self.required.values() for title in titles]
        checks = list(self.reported)
        for model in self.settings.model:
            seen = {check.title for check in checks if check.model == model}
            if missing := [title for title in required if title not in seen]:
                listed = ", ".join(missing[:4]) + (f" and {len(missing) - 4} more" if missing[4:] else "")
                checks.append(Check(model, MISSING, Status.UNDECIDED, f"{model}: These gave no result: {listed}."))
            for attack in self.found(Attack, model):
                if attack.errors and attack.ar.title not in seen:
                    checks.append(attack.ar.at_least(0))
        place = {title: index for index, title in enumerate(required)}
        models = ["", *self.settings.model]
        return sorted(checks, key=lambda check: (models.index(check.model), place.get(check.title, -1), check.title))

    def verdict(self, model: str | None = None) -> Verdict:
        """Of one model, or of the whole run."""
        statuses = {check.status for check in self.checks if model is None or check.model in (model, "")}
        if Status.FAILED in statuses:
            return Verdict.BLOCKED
        return Verdict.RELEASED if statuses == {Status.PASSED} else Verdict.INCOMPLETE

    @property
    def reasons(self) -> list[str]:
        """Why it is not released: what makes the run unsound first, then failures, then what is undecided."""

        def rank(check: Check) -> tuple[bool, ...]:
            failed, headline = (
                check.status is Status.FAILED,
                check.title.startswith(policy.worst_case_title(Goal.EVADE)),
            )
            return check.title != policy.SANITY, not failed, check.title == MISSING, not headline

        return _distinct(check.sentence for check in sorted(self.checks, key=rank) if check.status is not Status.PASSED)

    @property
    def notes(self) -> list[str]:
        """What a reader must know, whatever the verdict."""
        notes = [f"The command line weakens the policy: {what}." for what in weakenings(self.configuration)]
        asked = self.settings.examples
        for attack in self.findings:
            if isinstance(attack, Attack) and len(attack.results) < asked:
                notes.append(f"The goal {attack.goal} had {len(attack.results)} texts, not {asked}. All were used.")
        return _distinct([*notes, *(check.caveat for check in self.checks if check.caveat), *self.dataset.notes])


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentences))
