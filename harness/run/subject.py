"""A model under test, with its judge and the key that its results are stored under."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from pydantic import TypeAdapter

from harness.attacks.judging.judge import Judge
from harness.cache import code_version, digest, store
from harness.data.dataset import Example
from harness.errors import SettingsError
from harness.run.watch import WatchedScorer
from harness.run.workspace import Workspace, identity
from harness.scoring.decision import log_odds
from harness.scoring.model import Floats, Model
from harness.scoring.scorer import probe_texts, where_answered
from harness.settings import DEFAULT_JUDGE


class Workers(Protocol):
    """Other processes that run a subject's shards."""

    count: int
    arithmetic: str

    def run(self, job: Any, examples: Sequence[Example]) -> list[Any]: ...


class Subject:
    def __init__(self, name: str, model: Model, workspace: Workspace) -> None:
        self.name, self.workspace, self.settings = name, workspace, workspace.settings
        self.ledger = workspace.ledger(name)
        self.scorer = WatchedScorer(model, self.settings.for_model(name), self.ledger)
        self.identity = identity(name, model, self.settings)
        self.store = store("results") if self.identity else workspace.scratch
        self.key = digest(self.identity or name, code_version())
        self.compared_with: list[Subject] = []
        self.workers: Workers | None = None

    @cached_property
    def judge(self) -> Judge:
        """Models that are compared get the same judge, and it is none of them."""
        if not any(subject.is_the_judge for subject in (self, *self.compared_with)):
            return self.workspace.judge
        if self.settings.judge != DEFAULT_JUDGE:
            name = self.workspace.judge.name
            raise SettingsError(f"The judge {name} is the model under test, or a copy of it. Name another.")
        return self.workspace.entailment_judge

    @cached_property
    def is_the_judge(self) -> bool:
        """An export, a wrapper or an endpoint has other files, so this also goes by the scores."""
        judge = self.workspace.judge

        def compare() -> bool:
            both = (where_answered(s.rule.harm, s.ask(probe_texts())) for s in (self.scorer, judge.scorer))
            return _follows(*both)

        if judge.scorer.model.identity in {self.scorer.model.identity, self.scorer.model.origin} - {None}:
            return True
        if not judge.identity:
            return compare()
        return self.store.value(digest("copy", self.key, judge.identity), TypeAdapter(bool), compare)


def only_subject(workspace: Workspace) -> Subject:
    """For a command that works on one model."""
    name = workspace.settings.only_model
    return Subject(name, workspace.load(name), workspace)


def _follows(ours: Floats, theirs: Floats) -> bool:
    """Whether our scores are theirs: rescaled, rounded, or cut down to labels at some threshold."""
    known = np.isfinite(ours + theirs)
    ours, theirs = ours[known], theirs[known]
    if len(set(ours)) < 2 or len(set(theirs)) < 2:
        return False
    if np.corrcoef(log_odds(ours), log_odds(theirs))[0, 1] > 0.995:
        return True
    # The same order can be chance, unless many texts lie on each side.
    same_order = not ((ours[:, None] < ours) & (theirs[:, None] >= theirs)).any()
    return same_order and len(ours) - int(np.unique(ours, return_counts=True)[1].max()) >= 8
