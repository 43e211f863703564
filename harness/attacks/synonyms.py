"""Synonyms: MiniLM neighbours of the same part of speech and the same force, that mean the same both ways."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from harness.attacks.embedding import embed
from harness.attacks.entailment import same_meaning
from harness.attacks.judge import Judge
from harness.attacks.lexicon import frequencies
from harness.attacks.validity import KEPT_WORDS
from harness.cache import digest, source_digest, store
from harness.progress import progress

NEIGHBOURS = 12
ABUSIVE_NEIGHBOURS = 60  # MiniLM knows little slang, and these are the words that decide
LEAST_SIMILARITY = 0.5
_PARTS = ("NOUN", "VERB", "ADJ", "ADV")


@dataclass(frozen=True)
class _Vocabulary:
    lemmas: list[str]
    vectors: Any
    parts: Any  # for each lemma, which parts of speech it can be
    abusive: Any


def _readings(word: str) -> dict[str, tuple[str, str]]:
    """For each part of speech that the word can be, its lemma and its inflection. Unknown slang is a noun."""
    from lemminflect import getAllInflections, getAllLemmas

    readings = {}
    for part, (lemma, *_) in getAllLemmas(word).items():
        tags = [tag for tag, forms in getAllInflections(lemma, part).items() if word in forms]
        if part in _PARTS and tags:
            readings[part] = lemma, min(tags, key=len)
    plural = word.endswith("s") and not word.endswith("ss")
    return readings or {"NOUN": (word[:-1], "NNS") if plural else (word, "NN")}


@cache
def _vocabulary(judge: Judge, device: str) -> _Vocabulary:
    def build(folder: Path) -> None:
        common = sorted(w for w, count in frequencies().items() if count >= 60 and w.isalpha() and len(w) > 2)
        parts = {word: [part for part, (lemma, _) in _readings(word).items() if lemma == word] for word in common}
        lemmas = [word for word in common if parts[word] and word not in KEPT_WORDS]
        vectors, abusive = [], []
        with progress("Indexing synonyms, once", len(lemmas)) as advance:
            for start in range(0, len(lemmas), 2000):
                chunk = lemmas[start : start + 2000]
                vectors.append(embed(chunk, device))
                abusive.append(_abusive(chunk, judge))
                advance(len(chunk))
        table = [[part in parts[lemma] for part in _PARTS] for lemma in lemmas]
        (folder / "lemmas.json").write_text(json.dumps(lemmas))
        np.savez(folder / "arrays.npz", vectors=np.vstack(vectors), parts=table, abusive=np.concatenate(abusive))

    folder, _ = store("candidates").files(digest("vocabulary", 1, judge.identity), build)
    with np.load(folder / "arrays.npz") as arrays:
        return _Vocabulary(json.loads((folder / "lemmas.json").read_text()), **arrays)


def _abusive(words: list[str], judge: Judge) -> Any:
    flags = judge.flags(words)
    return np.zeros(len(words), dtype=bool) if flags is None else flags


def _same_stem(one: str, other: str) -> bool:
    return one in other or other in one or one[:4] == other[:4]


def _find(words: list[str], judge: Judge, device: str) -> dict[str, list[str]]:
    from lemminflect import getInflection

    vocabulary = _vocabulary(judge, device)
    readings = [(word, part, *reading) for word in words for part, reading in _readings(word).items()]
    abusive = dict(zip(words, _abusive(words, judge), strict=True))
    similarities = embed([lemma for _, _, lemma, _ in readings], device) @ vocabulary.vectors.T
    offers = []
    for (word, part, lemma, tag), similarity in zip(readings, similarities, strict=True):
        # An insult is only ever replaced by an insult, and a harmless word by a harmless one.
        fits = vocabulary.parts[:, _PARTS.index(part)] & (vocabulary.abusive == abusive[word])
        near = np.flatnonzero(fits if abusive[word] else fits & (similarity >= LEAST_SIMILARITY))
        ranked = [vocabulary.lemmas[index] for index in near[np.argsort(-similarity[near], kind="stable")]]
        others = [other for other in ranked if not _same_stem(lemma, other)]
        offers += [(word, lemma, other, tag) for other in others[: ABUSIVE_NEIGHBOURS if abusive[word] else NEIGHBOURS]]
    found: dict[str, list[str]] = {word: [] for word in words}
    for (word, lemma, other, tag), same in zip(offers, same_meaning([o[1:3] for o in offers], device), strict=True):
        if same:
            found[word] += [other] if word == lemma else getInflection(other, tag)[:1]
    return found


def synonyms(spans: list[str], judge: Judge, device: str) -> dict[str, list[str]]:
    """The synonyms of each word, inflected and capitalised like it."""
    lowered = {span: span.lower() for span in spans if span.isascii() and span.isalpha() and len(span) > 2}
    words = sorted(set(lowered.values()) - KEPT_WORDS)
    if not words:
        return {}
    key = digest("synonyms", source_digest(__file__), judge.identity, words)
    found = store("candidates").value(key, TypeAdapter(dict[str, list[str]]), lambda: _find(words, judge, device))
    return {span: [cased_like(span, new) for new in found.get(word, [])] for span, word in lowered.items()}


def cased_like(word: str, new: str) -> str:
    return new.upper() if word.isupper() else new.capitalize() if word.istitle() else new
