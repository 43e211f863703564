"""Randomness that depends on content alone, never on order, workers or the clock."""

import numpy as np

from harness.cache import digest


def generator(*content: object) -> np.random.Generator:
    return np.random.default_rng(int(digest(*content)[:32], 16))
