"""Imports and calls TextAttack without its downloads, its chatter and its changes to the process."""

import logging
import os
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType, SimpleNamespace
from unittest import mock

import numpy as np

from harness.cache import digest
from harness.extras import require_paper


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
    require_paper("textattack", "Running a recipe of TextAttack's")
    corpora = import_module("nltk.corpus")  # as an attribute of nltk it is a proxy, on which a patch would stay
    with offline(), mock.patch.object(corpora, "stopwords", SimpleNamespace(words=lambda _language: [])):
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
