"""The paper's preprocessing. It is part of each model, so attacks see raw text as an attacker does."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

import regex

from harness.text import URL_OR_MENTION

_DROPPED = re.compile(rf"{URL_OR_MENTION}|#\w+|['’]")
_PUNCTUATION = regex.compile(r"[\p{P}$+<=>^`|~]+")

PADDING, UNKNOWN = 0, 1


@lru_cache(maxsize=1 << 16)
def _clean_chunk(chunk: str) -> tuple[str, ...]:
    return tuple(_PUNCTUATION.sub(" ", _DROPPED.sub("", chunk)).split())


def clean(text: str) -> str:
    """Lower case, without URLs, mentions, hashtags, punctuation and extra spaces."""
    return " ".join([word for chunk in text.lower().split() for word in _clean_chunk(chunk)])


@cache
def _lemmatiser() -> Callable[[str], tuple[str, ...]]:
    # These take two seconds to import, and DistilBERT needs none of them.
    from lemminflect import getAllLemmas
    from nltk.tokenize import TweetTokenizer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    tokenizer = TweetTokenizer()

    def lemma(token: str) -> str:
        lemmas = getAllLemmas(token)
        return str((lemmas.get("NOUN") or next(iter(lemmas.values()), (token,)))[0])

    @lru_cache(maxsize=1 << 16)
    def lemmatise(chunk: str) -> tuple[str, ...]:
        lemmas = [lemma(token) for word in _clean_chunk(chunk) for token in tokenizer.tokenize(word)]
        return tuple(lemma for lemma in lemmas if lemma not in ENGLISH_STOP_WORDS)

    return lemmatise


def tokens(text: str) -> list[str]:
    """The cleaned text as lemmas of NLTK's tokens, without stop words."""
    lemmatise = _lemmatiser()
    return [token for chunk in text.lower().split() for token in lemmatise(chunk)]


class Vocabulary:
    """Numbers the tokens. Those seen once in training are unknown, so that the model learns that case too."""

    def __init__(self, known: list[str]) -> None:
        self._ids = {token: index for index, token in enumerate(known, start=UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self._ids) + UNKNOWN + 1

    @classmethod
    def fit(cls, texts: Iterable[str], folder: Path) -> "Vocabulary":
        counts = Counter(token for text in texts for token in tokens(text))
        known = sorted(token for token, count in counts.items() if count > 1)
        (folder / "vocabulary.json").write_text(json.dumps(known))
        return cls(known)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / "vocabulary.json").read_text()))

    def encode(self, texts: Iterable[str], max_length: int | None = None) -> list[tuple[int, ...]]:
        return [tuple([self._ids.get(token, UNKNOWN) for token in tokens(text)[:max_length]]) for text in texts]
