"""The scorer of a model under test. It keeps the ledger, and notices when the model stops being the same one.

A function or an endpoint can be redeployed, or hide an outage behind a constant score. So texts whose scores are
known, the witnesses, travel along with the others.
"""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from harness.errors import ModelUnavailableError
from harness.run.ledger import Ledger
from harness.scoring.model import Floats, Model
from harness.scoring.scorer import Reply, Scorer, where_answered
from harness.settings import ModelSettings

Witness = tuple[str, float]  # a text and its harm score

MOST_DRIFT = 0.05  # more than batching and half precision explain
TEXTS_BETWEEN = 10  # at least, from one pair of witnesses to the next
KEPT = 200  # witnesses on each side of the threshold
LONGEST = 2000  # characters


class WatchedScorer(Scorer):
    def __init__(self, model: Model, settings: ModelSettings, ledger: Ledger) -> None:
        super().__init__(model, settings)
        self.opaque = bool(settings.clean or not model.identity)  # no files say what it is
        self._ledger = ledger
        model.resending = ledger.spend
        self._sides: tuple[deque[Witness], ...] = deque(maxlen=KEPT), deque(maxlen=KEPT)
        self._unwatched = 0
        self._turn = threading.Lock()  # on a cluster, threads fill the shards

    @property
    def witnesses(self) -> list[Witness]:
        with self._turn:
            return [witness for side in self._sides for witness in side]

    def remember(self, witnesses: Iterable[Witness]) -> None:
        with self._turn:
            for text, score in witnesses if self.opaque else ():
                if len(text) <= LONGEST:
                    self._sides[score >= self.settings.decision_threshold].append((text, score))

    def verify(self, stored: Sequence[Witness]) -> None:
        """Asks again about texts of an earlier run, whose results rest on the user's word that nothing changed."""
        with self._turn:
            if self.opaque and (drift := self._drift(stored, super().ask([text for text, _ in stored]))):
                raise ModelUnavailableError(
                    f"The results stored under {self.settings.model_version!r} are of another version: {drift}. "
                    "Change --model-version."
                )

    def ask(self, texts: Sequence[str], draft: bool = False) -> list[Reply]:
        self._unwatched += len(texts)
        if self._unwatched < TEXTS_BETWEEN or (draft and self.model.draft_precision):
            return super().ask(texts, draft)
        # One from each side, so that no constant can match both.
        self._unwatched, pair = 0, [side[-1] for side in self._sides if side]
        for side in self._sides:
            side.rotate()
        replies = super().ask([*texts, *(text for text, _ in pair)], draft)
        if drift := self._drift(pair, replies[len(texts) :]):
            raise ModelUnavailableError(
                f"The model changed during the run, or its scores vary between calls: {drift}. Was it redeployed, "
                "does it hide an outage behind a default score, is dropout on, or does a score depend on its batch?"
            )
        return replies[: len(texts)]

    def _drift(self, known: Sequence[Witness], replies: Sequence[Reply]) -> str | None:
        for (_, before), now in zip(known, where_answered(self.rule.harm, replies), strict=True):
            if not abs(now - before) <= MOST_DRIFT:
                return f"a text that scored {before:.3f} now " + ("fails" if np.isnan(now) else f"scores {now:.3f}")
        return None

    def _predict(self, batch: list[Any], draft: bool) -> Floats:
        self._ledger.spend(len(batch))
        return super()._predict(batch, draft)
