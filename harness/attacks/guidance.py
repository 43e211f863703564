"""LIME for an attacker: which words hold the decision up, from a dozen queries or so.

Deleting one of two slurs changes nothing, so these masks keep a few words rather than drop a few, and the
fit is to log-odds rather than probabilities. Such short texts are also the cheapest to score.
"""

from typing import TYPE_CHECKING

import numpy as np

from harness.attacks.coverage import Measure
from harness.explain.lime import Masker, fit
from harness.scheduler import Search

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt

KEPT = 3  # words in a mask of the first round


def lime_guidance(attempt: "Attempt", measure: Measure | None = None) -> Search[dict[str, float]]:
    """First every word in a small group, then the words of the strongest groups alone."""
    measure = measure or attempt.measure
    masker, allowance = Masker(attempt.text), attempt.budget // 2
    count = len(masker.words)
    groups = min(-(-count // KEPT), allowance // 2)
    masks = attempt.rng.permutation(count) % groups == np.arange(groups)[:, None]
    margins = yield from measure(masker.texts(masks))
    suspects = np.argsort(-(np.nan_to_num(margins) @ masks), kind="stable")
    suspects = suspects[: min(allowance - groups, max(6, 3 * attempt.limit // 2))]
    alone = suspects[:, None] == np.arange(count)
    margins = np.append(margins, (yield from measure(masker.texts(alone))))
    weights = fit(np.vstack([masks, alone]), margins, np.ones(len(margins)), penalty=0.3)
    attempt.ranking = dict(zip(masker.words, weights.tolist(), strict=True))
    return attempt.ranking
