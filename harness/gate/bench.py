"""A model under test with its judge, and the identity that their results are stored under."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from pydantic import TypeAdapter

from harness.attacks.judge import EntailmentJudge, Judge, ToxicityJudge
from harness.cache import Store, code_version, digest, store
from harness.errors import SettingsError
from harness.gate.ledger import Ledger
from harness.gate.watch import WatchedScorer
from harness.scoring.decision import log_odds
from harness.scoring.load import load_model
from harness.scoring.model import Floats, Model
from harness.scoring.scorer import Scorer, probe_texts, where_answered
from harness.scoring.specs import architectures, is_url, public_name
from harness.settings import DEFAULT_JUDGE, SERVING, Settings

_JUDGES: dict[tuple[str, str], ToxicityJudge] = {}  # the models of a run share its weights and its opinions


def identity(name: str, model: Model, settings: Settings) -> str | None:
    """A hash of all that decides the model's answers. Code and endpoints have one only if the user versions them."""
    own = settings.for_model(name)
    if not own.model_version and (own.clean or not model.identity):
        return None
    spec = own.spec or name
    # A version speaks for one project's code or one address, and many may call theirs "1".
    where = (public_name(spec), urlsplit(spec).query if is_url(spec) else "", str(Path.cwd()))
    source = model.identity, where if own.model_version else None
    serving = own.model_dump(mode="json", include={*SERVING, "http", "model_version"})
    return digest(source, serving, model.arithmetic)


class Bench:
    def __init__(self, name: str, model: Model, settings: Settings, scratch: Store) -> None:
        self.name, self.settings = name, settings
        self.ledger = Ledger(scratch, name)
        self.scorer = WatchedScorer(model, settings.for_model(name), self.ledger)
        self.identity = identity(name, model, settings)
        self.scratch = scratch  # lasts for one run, and is shared by its workers
        self.store = store("results") if self.identity else scratch
        self.key = digest(self.identity or name, code_version())
        self.rival: Bench | None = None  # two models that are compared share one judge

    @cached_property
    def judge(self) -> Judge:
        if self.rival and "judge" not in vars(self.rival):
            self.rival.judge = self._chosen_judge()
        return self.rival.judge if self.rival else self._chosen_judge()

    def _chosen_judge(self) -> Judge:
        name = self.settings.judge
        spec = name if name in self.settings.models or name in architectures() or ":" in name else f"hf:{name}"
        # The judge keeps its own threshold and labels: settings for all models under test do not reach it.
        settings = Settings(device=self.settings.device, dataset=self.settings.dataset, models=self.settings.models)
        model = load_model(spec, settings)
        scorer = Scorer(model, settings.for_model(spec))
        judge = ToxicityJudge(public_name(name), scorer, identity(spec, model, settings))
        if judge.identity:
            judge = _JUDGES.setdefault((judge.name, judge.identity), judge)
        if not any(bench._is_copy_of(judge) for bench in (self, self.rival) if bench):
            return judge
        if name != DEFAULT_JUDGE:
            raise SettingsError(f"The judge {judge.name} is the model under test, or a copy of it. Name another.")
        return EntailmentJudge(self.settings.device)

    def _is_copy_of(self, judge: ToxicityJudge) -> bool:
        """An export, a wrapper or an endpoint has other files, so this goes by the scores."""

        def compare() -> bool:
            both = (where_answered(s.rule.harm, s.ask(probe_texts())) for s in (self.scorer, judge.scorer))
            return _follows(*both)

        if judge.scorer.model.identity in {self.scorer.model.identity, self.scorer.model.origin} - {None}:
            return True
        if not judge.identity:
            return compare()
        return self.store.value(digest("copy", self.key, judge.identity), TypeAdapter(bool), compare)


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


@contextmanager
def temporary_bench(settings: Settings) -> Iterator[Bench]:
    """For a command that works on one model, outside pytest."""
    name, settings = settings.only_model, settings.model_copy(update={"ray": None})
    with tempfile.TemporaryDirectory(prefix="limegate-") as scratch:
        yield Bench(name, load_model(name, settings), settings, Store(Path(scratch)))
