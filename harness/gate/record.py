"""What a run found and ruled, and the verdict. Only a policy whose every check reported a pass gives `released`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

from harness.data.dataset import Dataset
from harness.gate.checks.attacks import AdversarialRobustness
from harness.gate.checks.check import Check
from harness.gate.checks.unedited import Sanity
from harness.gate.evaluation import findings_store
from harness.gate.figure import Ruling, Status
from harness.gate.findings import FINDING, Finding, Profile
from harness.gate.plan import Plan
from harness.gate.policy import required
from harness.gate.robustness import Attack, WorstCase
from harness.gate.weakening import weakenings
from harness.run.ledger import Account
from harness.run.workspace import Workspace
from harness.settings import SERVING, Goal, Settings
from harness.settings.section import kebab

F = TypeVar("F", bound=Finding)

_MISSING = "missing"  # in place of a check's id


class Verdict(StrEnum):
    RELEASED = "released"
    BLOCKED = "blocked"
    INCOMPLETE = "incomplete"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Record:
    plan: Plan
    findings: list[Finding]
    reported: list[Ruling]
    accounts: dict[str, Account] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan, workspace: Workspace, reported: list[Ruling]) -> "Record":
        accounts = {model: workspace.ledger(model).read() for model in plan.settings.all_models}
        return cls(plan, findings_store(workspace).values(FINDING), reported, accounts)

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def dataset(self) -> Dataset:
        return self.plan.dataset

    def found(self, kind: type[F], model: str) -> list[F]:
        return [finding for finding in self.findings if isinstance(finding, kind) and finding.model == model]

    def attacks(self, model: str, goal: Goal) -> list[Attack]:
        """In the policy's order."""
        found = {attack.recipe: attack for attack in self.found(Attack, model) if attack.goal is goal}
        return [found[recipe.name] for recipe in self.plan.recipes.chosen(goal) if recipe.name in found]

    def worst_case(self, model: str, goal: Goal) -> WorstCase | None:
        """None unless every recipe ran: fewer would overstate it."""
        attacks = self.attacks(model, goal)
        return WorstCase(attacks) if len(attacks) == len(self.plan.recipes.chosen(goal)) else None

    def halted(self, model: str) -> str | None:
        """Why the run of this model, or of its baseline, stopped."""
        accounts = filter(None, map(self.accounts.get, filter(None, (self.settings.baseline, model))))
        return next((f"{account.model}: {account.halted}" for account in accounts if account.halted), None)

    @cached_property
    def checks(self) -> list[Check[Any]]:
        return required(self.plan)

    @cached_property
    def rulings(self) -> list[Ruling]:
        """Those reported, in the policy's order, and an undecided one for all that is missing or broken."""
        general = [ruling for ruling in self.reported if not ruling.model]
        return general + [ruling for model in self.settings.model for ruling in self._rulings_on(model)]

    def _rulings_on(self, model: str) -> list[Ruling]:
        if cause := self.halted(model):
            # What a broken set-up measured is no finding about the model, and what it left undone is no news.
            sanity = Sanity(self.plan, model)
            return [Ruling(model, sanity.title, Status.UNDECIDED, cause, errors=True, check=sanity.id)]
        rulings = [ruling for ruling in self.reported if ruling.model == model]
        checks, seen = [check for check in self.checks if check.model == model], {one.check for one in rulings}
        if missing := [check.title for check in checks if check.id not in seen]:
            listed = ", ".join(missing[:4]) + (f" and {len(missing) - 4} more" if missing[4:] else "")
            sentence = f"{model}: These gave no result: {listed}."
            rulings.append(Ruling(model, "Missing checks", Status.UNDECIDED, sentence, check=_MISSING))
        for attack in self.found(Attack, model):  # an error counts even where no check reads that attack
            if attack.errors and AdversarialRobustness(self.plan, model, attack.goal, attack.recipe).id not in seen:
                rulings.append(attack.ar.at_least(0))
        place = {check.id: index for index, check in enumerate(checks)}
        return sorted(rulings, key=lambda ruling: (place.get(ruling.check, -1), ruling.title))

    def status(self, check: Check[Any]) -> Status | None:
        return next((one.status for one in self.rulings if (one.model, one.check) == (check.model, check.id)), None)

    def verdict(self, model: str | None = None) -> Verdict:
        """Of one model, or of the whole run."""
        statuses = {ruling.status for ruling in self.rulings if model is None or ruling.model in (model, "")}
        if Status.FAILED in statuses:
            return Verdict.BLOCKED
        return Verdict.RELEASED if statuses == {Status.PASSED} else Verdict.INCOMPLETE

    @property
    def reasons(self) -> list[str]:
        """Why it is not released: what makes the run unsound first, then failures, then what is undecided."""
        leading = {check.id for check in self.checks if check.leads}

        def rank(one: Ruling) -> tuple[bool, ...]:
            return (
                one.check != Sanity.name,
                one.status is not Status.FAILED,
                one.check == _MISSING,
                one.check not in leading,
            )

        return _distinct(one.sentence for one in sorted(self.rulings, key=rank) if one.status is not Status.PASSED)

    @property
    def notes(self) -> list[str]:
        """What a reader must know, whatever the verdict."""
        notes = [f"An option weakens the policy: {what}." for what in weakenings(self.plan)]
        notes += [*self.plan.configuration.notes, *self._deployments(), *self._reuse()]
        asked = self.settings.examples
        for attack in self.findings:
            if isinstance(attack, Attack) and (drawn := len(attack.results)) < asked:
                notes.append(f"The goal {attack.goal} had {drawn} texts, not {asked}. Near-copies count once.")
        return _distinct([*notes, *self.dataset.notes])

    def _deployments(self) -> Iterator[str]:
        for profile in (found for model in self.settings.model for found in self.found(Profile, model)):
            served = self.settings.for_model(profile.model).model_dump(include=set(SERVING), exclude_defaults=True)
            if served:
                listed = "; ".join(f"{kebab(key)} = {json.dumps(profile.deployment[key])}" for key in served)
                yield f"The verdict on {profile.model} holds only for this deployment of it: {listed}."

    def _reuse(self) -> Iterator[str]:
        for model, account in self.accounts.items():
            if account.reused:
                version = self.settings.for_model(model).model_version
                under = f" under the model-version {version!r}" if version else ""
                steps = ", ".join(f"{step} {count:,}" for step, count in sorted(account.reused.items()))
                yield f"{model}: This run sent {account.queries:,} queries, and reused results stored{under}: {steps}."


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentences))
