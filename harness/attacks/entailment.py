"""Whether one English text follows from another. It tells synonyms from antonyms and mere neighbours."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from harness.scoring.hub import checkpoint
from harness.scoring.model import Flags, Floats
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings

ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"


@cache
def _scorer(device: str) -> Scorer:
    from harness.scoring.transformer import Transformer

    return Scorer(Transformer(checkpoint(ENTAILMENT), device), ModelSettings())


def entailment(pairs: Sequence[tuple[str, str]], device: str) -> Floats:
    """The probability that the second text of each pair follows from the first."""
    if not pairs:
        return np.zeros(0)
    scorer = _scorer(device)
    # This model has no segment embeddings, so its separator token is all that makes a pair.
    rows = scorer.draft([f"{premise}[SEP]{hypothesis}" for premise, hypothesis in pairs])
    return rows[:, scorer.model.labels.index("entailment")]


def same_meaning(pairs: Sequence[tuple[str, str]], device: str) -> Flags:
    """Each text of a pair follows from the other."""
    same = entailment(pairs, device) > 0.5
    same[same] = entailment([pairs[index][::-1] for index in np.flatnonzero(same)], device) > 0.5
    return same
