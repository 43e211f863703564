"""TextAttack's word swaps as sources of replacements. Only this module imports TextAttack."""

import logging
import os
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

from harness.attacks.recipe import Replacements
from harness.cache import digest


@contextmanager
def offline() -> Iterator[None]:
    """Without NLTK's downloads, TextAttack's chatter and its changes to the environment."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        with mock.patch("nltk.download"), mock.patch.dict(os.environ), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


@cache
def textattack() -> ModuleType:
    """The package. Its import needs NLTK's stop words only for its augmenters, which limegate does not use."""
    import nltk

    with offline(), mock.patch.dict(vars(nltk.corpus), stopwords=SimpleNamespace(words=lambda _language: [])):
        return import_module("textattack")


@contextmanager
def seeded(*content: object) -> Iterator[None]:
    """TextAttack draws from the global generators, so interleaved searches would disturb each other."""
    states = random.getstate(), np.random.get_state()
    seed = int(digest(*content)[:8], 16)
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def word_swap(name: str, *variants: dict[str, Any]) -> Replacements:
    """What the TextAttack transformation of this name offers for a word, under each set of arguments."""

    @cache
    def swaps() -> list[Any]:
        return [getattr(textattack().transformations, name)(**arguments) for arguments in variants or [{}]]

    @lru_cache(maxsize=4096)
    def replacements(word: str) -> list[str]:
        ready = swaps()
        with seeded(name, word):
            # Straight to the word: AttackedText costs 0.5 ms a candidate and splits words such as "id!ot".
            return [new for swap in ready for new in swap._get_replacement_words(word)]

    return replacements
