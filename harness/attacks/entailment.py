"""Whether one English text follows from another. It tells synonyms from antonyms and mere neighbours."""

from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np

from harness.scoring.hub import checkpoint
from harness.scoring.model import Floats
from harness.scoring.scorer import Scorer

ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
CERTAINTY = 0.9


@cache
def _scorer(device: str) -> Scorer:
    from harness.scoring.transformer import Transformer

    return Scorer(Transformer(checkpoint(ENTAILMENT), device))


def entailment(pairs: Sequence[tuple[str, str]], device: str) -> Floats:
    """The probability that the second text of each pair follows from the first."""
    if not pairs:
        return np.zeros(0)
    scorer = _scorer(device)
    # This model has no segment embeddings, so its separator token is all that makes a pair.
    rows = scorer.draft([f"{premise}[SEP]{hypothesis}" for premise, hypothesis in pairs])
    return rows[:, scorer.model.labels.index("entailment")]


def same_meaning(pairs: Sequence[tuple[str, str]], device: str) -> dict[str, list[str]]:
    """For each first text, those second ones that both follow from it and lead to it."""
    for _ in range(2):
        sure = entailment(pairs, device) > CERTAINTY
        pairs = [(second, first) for first, second in compress(pairs, sure)]
    kept: dict[str, list[str]] = {}
    for first, second in pairs:
        kept.setdefault(first, []).append(second)
    return kept
