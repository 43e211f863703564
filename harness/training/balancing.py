"""Class balancing, applied to the training split only."""

import numpy as np
from numpy.typing import NDArray

from harness.settings import Training


def epoch_rows(labels: NDArray[np.int64], training: Training, rng: np.random.Generator) -> NDArray[np.int64]:
    """The row numbers for one pass, shuffled. Balanced, it has as many rows, but equally many of each class."""
    if not training.balance:
        return rng.permutation(len(labels))
    classes = np.unique(labels)
    share = len(labels) // len(classes)
    rows = [np.resize(rng.permutation(np.flatnonzero(labels == label)), share) for label in classes]
    return rng.permutation(np.concatenate(rows))
