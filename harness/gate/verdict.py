"""The verdict. Only a policy whose every check reported a pass gives `released`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from harness.configuration import Configuration
from harness.data.dataset import Dataset
from harness.gate import policy
from harness.gate.checks import Bar, Check, Figure, Status
from harness.gate.estimate import Estimate
from harness.gate.findings import Finding, Profile
from harness.gate.ledger import Account
from harness.gate.robustness import Attack, WorstCase
from harness.gate.weakening import weakenings
from harness.section import kebab
from harness.settings import SERVING, Goal, Settings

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
    accounts: dict[str, Account] = field(default_factory=dict)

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

    def halted(self, model: str) -> str | None:
        """Why the run of this model, or of its baseline, stopped."""
        accounts = filter(None, map(self.accounts.get, filter(None, (self.settings.baseline, model))))
        return next((f"{account.model}: {account.halted}" for account in accounts if account.halted), None)

    @cached_property
    def checks(self) -> list[Check]:
        """Those reported, in the policy's order, and an undecided one for all that is missing or broken."""
        general = [check for check in self.reported if not check.model]
        return general + [check for model in self.settings.model for check in self._checks_of(model)]

    def _checks_of(self, model: str) -> list[Check]:
        checks = [check for check in self.reported if check.model == model]
        if cause := self.halted(model):
            # What a broken set-up measured is no finding about the model, and what it left undone is no news.
            return [Check(model, policy.SANITY, Status.UNDECIDED, cause, errors=True)]
        kinds = policy.required(self.settings, self.dataset, model)
        required = {title: bar for bars in kinds.values() for title, bar in bars.items()}
        checks += _against_the_policy(checks, required)
        seen = {check.title for check in checks}
        if missing := [title for title in required if title not in seen]:
            listed = ", ".join(missing[:4]) + (f" and {len(missing) - 4} more" if missing[4:] else "")
            checks.append(Check(model, MISSING, Status.UNDECIDED, f"{model}: These gave no result: {listed}."))
        checks += [a.ar.at_least(0) for a in self.found(Attack, model) if a.errors and a.ar.title not in seen]
        place = {title: index for index, title in enumerate(required)}
        return sorted(checks, key=lambda check: (place.get(check.title, -1), check.title))

    def status(self, model: str, title: str) -> Status | None:
        """The worst, where a team's own test holds the same figure to another threshold."""
        found = {check.status for check in self.checks if (check.model, check.title) == (model, title)}
        return next((status for status in (Status.FAILED, Status.UNDECIDED, Status.PASSED) if status in found), None)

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
        notes += [*self.configuration.notes, *self._deployments(), *self._reuse()]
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


def _against_the_policy(reported: list[Check], required: dict[str, Bar | None]) -> list[Check]:
    """A team's test or fixture can take the place of ours and hold a figure to a lower bar. The policy's decides."""
    met = {(check.title, check.bar) for check in reported}
    return [
        Figure(check.model, check.title, check.estimate or Estimate(), "texts", "restore limegate's test").against(bar)
        for check in {check.title: check for check in reported}.values()
        if (bar := required.get(check.title)) and (check.title, bar) not in met
    ]


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentences))
