"""A hardened model: the normaliser, then the model on each window, of which the most harmful speaks for the text."""

from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

from harness.cache import digest, digest_files
from harness.scoring.hardened import normaliser
from harness.scoring.hardened.windows import windows
from harness.scoring.model import Model
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings
from harness.settings.hardened_card import Card


class Pipeline(Model):
    def __init__(self, inner: Model, folder: Path, card: Card, settings: ModelSettings) -> None:
        self.inner, self.origin = inner, card.origin
        self.labels = inner.labels = card.labels
        self.harmful_labels = inner.harmful_labels = card.harmful_labels
        self.multi_label, self.draft_precision = inner.multi_label, inner.draft_precision
        self.identity = digest(inner.identity, card.model_dump(), digest_files([folder / normaliser.FILE]))
        self.normaliser = normaliser.Normaliser.load(folder)
        self._scorer = Scorer(inner, settings.model_copy(update={"clean": None}))  # that has run by now

    @property
    def arithmetic(self) -> str:
        return self.inner.arithmetic

    def encode(self, texts: list[str]) -> list[str]:
        return list(map(self.normaliser, texts))

    def _fits(self, text: str) -> bool:
        """No tokeniser makes more tokens than bytes, besides a few of its own."""
        return len(text.encode()) + 4 < (self.inner.max_length or 0) or not self._scorer.cut([text])[0]

    def predict(self, inputs: list[str], draft: bool) -> Any:
        parts = [windows(text, self.normaliser.window, self._fits) for text in inputs]
        rows = self._scorer.score(list(chain.from_iterable(parts)), draft)
        margins, bounds = self._scorer.rule.margin(rows), pairwise(accumulate(map(len, parts), initial=0))
        # The scorer makes two columns of a lone output, which is the second.
        return rows[[start + margins[start:end].argmax() for start, end in bounds], -len(self.labels) :]
