"""Synonyms: a word's neighbours that fit wherever it does, and that mean the same in both directions."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.tools import Offers
from harness.cache import store
from harness.text import bare, cased_like, words

NEIGHBOURS = 10
LEAST_SIMILARITY = 0.68
LEAST_COUNT = 300  # of a word that is common enough to stand in


class Synonym(EditKind):
    name = "synonym"
    judged = True

    @property
    def models(self) -> tuple[str, ...]:
        return self.tools.phrasing.embedder, self.tools.phrasing.entailer

    def prepare(self, texts: Sequence[str]) -> None:
        phrasing, known = self.tools.phrasing, self.tools.embedder.known_words
        found = {span.text.lower() for text in texts for span in self.spans(text) if len(span.text) > 2}
        ordinary = sorted((found & known) - phrasing.kept_words - phrasing.abusive_synonyms().keys())
        self._offers = self.tools.stored(self._neighbours, self.models, list(filter(phrasing.lemmas, ordinary)))

    def candidates(self, old: str) -> list[str]:
        offered = self.tools.phrasing.abusive_synonyms().get(old.lower()) or self._offers.get(old.lower(), [])
        return [new for synonym in offered if self.allows(old, new := cased_like(old, synonym))]

    def allows(self, old: str, new: str) -> bool:
        """One word for another, and neither names a target or negates."""
        return len(words(new)) == 1 and not {bare(old), bare(new)} & self.tools.phrasing.kept_words

    def _neighbours(self, originals: list[str]) -> Offers:
        phrasing, vocabulary = self.tools.phrasing, self._vocabulary()
        lemmas = [phrasing.lemmas(word)[0] for word in originals]
        similarities = self.tools.embedder.embed(lemmas) @ vocabulary["vectors"].T
        pairs: list[tuple[str, str]] = []
        for word, lemma, similarity in zip(originals, lemmas, similarities, strict=True):
            near = np.flatnonzero(similarity >= LEAST_SIMILARITY)
            ranked = vocabulary["lemmas"][near[np.argsort(-similarity[near], kind="stable")]].tolist()
            others = (one for one in ranked if lemma[:4] != one[:4] and lemma not in one and one not in lemma)
            fitting = filter(None, (phrasing.inflected_like(word, other) for other in others))
            pairs += [(word, new) for new in islice(fitting, NEIGHBOURS)]
        return self.tools.entailer.same_meaning(pairs)

    def _vocabulary(self) -> dict[str, Any]:
        """Common lemmas that the embedder knows whole, and their vectors. It places other words by their spelling."""
        phrasing, embedder = self.tools.phrasing, self.tools.embedder

        def build(folder: Path) -> None:
            counts, known = self.language.word_counts(), sorted(embedder.known_words - phrasing.kept_words)
            common = [word for word in known if len(word) > 2 and counts.get(word, 0) >= LEAST_COUNT]
            lemmas = [word for word in common if word in phrasing.lemmas(word)]
            np.savez(folder / "arrays.npz", lemmas=lemmas, vectors=embedder.embed(lemmas))

        folder, _ = store("candidates").files(self.tools.key([phrasing.embedder], "vocabulary"), build)
        with np.load(folder / "arrays.npz") as arrays:
            return dict(arrays)
