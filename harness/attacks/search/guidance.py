"""LIME for an attacker: which words hold the decision up, from a dozen queries or so.

Deleting one of two slurs changes nothing, so these masks keep a few words rather than drop a few, and the
fit is to log-odds rather than probabilities. Such short texts are also the cheapest to score.
"""

from collections.abc import Callable, Sequence

import numpy as np

from harness.explaining.estimate import Masker, fit
from harness.scheduler import Search
from harness.scoring.model import Floats

Measure = Callable[[Sequence[str]], Search[Floats]]  # from texts to their margins
Ranking = dict[str, float]  # a weight for each word

KEPT = 3  # words in a mask of the first round


def lime_guidance(text: str, measure: Measure, queries: int, limit: int, rng: np.random.Generator) -> Search[Ranking]:
    """First every word in a small group, then the words of the strongest groups alone. `limit` is the edit limit."""
    masker = Masker(text)
    count = len(masker.words)
    groups = min(-(-count // KEPT), queries // 2)
    masks = rng.permutation(count) % groups == np.arange(groups)[:, None]
    margins = yield from measure(masker.texts(masks))
    suspects = np.argsort(-(np.nan_to_num(margins) @ masks), kind="stable")
    suspects = suspects[: min(queries - groups, max(6, 3 * limit // 2))]
    alone = suspects[:, None] == np.arange(count)
    margins = np.append(margins, (yield from measure(masker.texts(alone))))
    weights = fit(np.vstack([masks, alone]), margins, np.ones(len(margins)), penalty=0.3)
    return dict(zip(masker.words, weights.tolist(), strict=True))
