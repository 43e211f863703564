"""Synonyms: MiniLM neighbours that fit wherever the word does, and that mean the same in both directions."""

from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from harness.attacks.candidates import candidate_key, stored_offers
from harness.attacks.embedding import EMBEDDER, embed, known_words
from harness.attacks.entailment import ENTAILMENT, same_meaning
from harness.attacks.lexicon import frequencies
from harness.attacks.thesaurus import abusive_synonyms
from harness.attacks.validity import KEPT_WORDS
from harness.cache import store
from harness.text import cased_like

SYNONYM_MODELS = (EMBEDDER, ENTAILMENT)
NEIGHBOURS = 10
LEAST_SIMILARITY = 0.68
_PARTS = ("NOUN", "VERB", "ADJ", "ADV")


@cache
def _readings(word: str) -> dict[str, tuple[str, str]]:
    """For each part of speech that the word can be, its lemma and its inflection."""
    from lemminflect import getAllInflections, getAllLemmas

    readings = {}
    for part, (lemma, *_) in getAllLemmas(word).items():
        tags = [tag for tag, forms in getAllInflections(lemma, part).items() if word in forms]
        if part in _PARTS and tags:
            readings[part] = lemma, min(tags, key=len)
    return readings


@cache
def _vocabulary(device: str) -> dict[str, Any]:
    """Common lemmas that MiniLM knows whole, and their vectors. It places other words by their spelling."""

    def build(folder: Path) -> None:
        common = sorted(word for word in known_words() - KEPT_WORDS if frequencies().get(word, 0) >= 300)
        lemmas = [word for word in common if len(word) > 2 and any(word in r for r in _readings(word).values())]
        np.savez(folder / "arrays.npz", lemmas=lemmas, vectors=embed(lemmas, device))

    folder, _ = store("candidates").files(candidate_key([EMBEDDER], "vocabulary", device), build)
    with np.load(folder / "arrays.npz") as arrays:
        return dict(arrays)


def _inflected_like(word: str, lemma: str) -> str | None:
    """No tagger says how the word is used, so its stand-in must fit every use with one spelling."""
    from lemminflect import getInflection

    uses = _readings(word)
    if not all(_readings(lemma).get(part, ("",))[0] == lemma for part in uses.keys() - {"ADV"} or uses):
        return None
    forms = {(getInflection(lemma, tag, inflect_oov=False) or (None,))[0] for _, tag in uses.values()}
    return forms.pop() if len(forms) == 1 else None


def _neighbours(words: list[str], device: str) -> dict[str, list[str]]:
    vocabulary = _vocabulary(device)
    lemmas = [next(iter(_readings(word).values()))[0] for word in words]
    pairs: list[tuple[str, str]] = []
    for word, lemma, similarity in zip(words, lemmas, embed(lemmas, device) @ vocabulary["vectors"].T, strict=True):
        near = np.flatnonzero(similarity >= LEAST_SIMILARITY)
        ranked = vocabulary["lemmas"][near[np.argsort(-similarity[near], kind="stable")]].tolist()
        others = (other for other in ranked if lemma[:4] != other[:4] and lemma not in other and other not in lemma)
        pairs += islice(((word, new) for other in others if (new := _inflected_like(word, other))), NEIGHBOURS)
    return same_meaning(pairs, device)


def synonyms(spans: list[str], device: str) -> dict[str, list[str]]:
    """The synonyms of each word, inflected and capitalised like it."""
    abusive = abusive_synonyms()
    words = sorted({span.lower() for span in spans if len(span) > 2} - KEPT_WORDS - abusive.keys())
    words = [word for word in words if word in known_words() and _readings(word)]
    found = stored_offers(_neighbours, SYNONYM_MODELS, words, device)
    offers = {span: abusive.get(span.lower()) or found.get(span.lower(), []) for span in spans}
    return {span: [cased_like(span, new) for new in offered] for span, offered in offers.items()}
