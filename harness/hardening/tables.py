"""Fits a normaliser's tables to the training texts."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import compress
from pathlib import Path

import numpy as np

from harness.hardening.alphabet import look_alikes
from harness.languages.language import Language
from harness.scoring.hardened.normaliser import FILE, plain
from harness.text import words

LEAST_COUNT = 3  # a rarer spelling may itself be a typo
EVERYDAY_WORDS = 20_000
TELLING = 4  # times as frequent in harmful texts as in benign ones
SHORTEST_WINDOW = 200


def _counted(texts: Iterable[str]) -> Counter[str]:
    found = (word.text.lower().replace("’", "'") for text in texts for word in words(plain(text)))
    return Counter(word for word in found if word.replace("'", "").isalpha())


def save_normaliser(texts: Sequence[str], harmful: Sequence[bool], language: Language, folder: Path) -> None:
    counts, abuse = _counted(texts), _counted(compress(texts, harmful))
    dictionary, total = language.word_counts(), counts.total()
    odds = abuse.total() / max(1, total - abuse.total())
    # The texts' own words weigh ten times more than the language at large: they are what the model decides by.
    scale = 0.1 / sum(dictionary.values())
    shares = {word: dictionary[word] * scale for word in nlargest(EVERYDAY_WORDS, dictionary, dictionary.__getitem__)}
    for word, count in counts.items():
        if count >= LEAST_COUNT:
            shares[word] = shares.get(word, 0) + count / total
    usual = max(SHORTEST_WINDOW, int(np.quantile([len(text.encode(errors="replace")) for text in texts], 0.99)))
    tables = {
        "window": usual,
        "shares": shares,
        "telling": [word for word in shares if abuse[word] > TELLING * odds * (counts[word] - abuse[word] + 0.5)],
        "ordinary": sorted(dictionary),
        "look_alikes": look_alikes(),
    }
    (folder / FILE).write_text(json.dumps(tables))
