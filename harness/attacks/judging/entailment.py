"""Whether one text follows from another. It tells synonyms from antonyms and mere neighbours."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from harness.scoring.model import Floats
from harness.scoring.scorer import Scorer

CERTAINTY = 0.9


class Entailer:
    def __init__(self, folder: Path, device: str) -> None:
        self.folder, self._device = folder, device

    @cached_property
    def _scorer(self) -> Scorer:
        from harness.scoring.transformer import Transformer

        return Scorer(Transformer(self.folder, self._device))

    def follows(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The probability that the second text of each pair follows from the first."""
        if not pairs:
            return np.zeros(0)
        # DeBERTa has no segment embeddings, so its separator token is all that makes a pair.
        rows = self._scorer.draft([f"{premise}[SEP]{hypothesis}" for premise, hypothesis in pairs])
        return rows[:, self._scorer.model.labels.index("entailment")]

    def same_meaning(self, pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
        """For each first text, those second ones that both follow from it and lead to it."""
        for _ in range(2):
            sure = self.follows(pairs) > CERTAINTY
            pairs = [(second, first) for first, second in compress(pairs, sure)]
        kept: dict[str, list[str]] = {}
        for first, second in pairs:
            kept.setdefault(first, []).append(second)
        return kept
