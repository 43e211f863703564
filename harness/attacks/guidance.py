"""LIME for an attacker: which words hold the decision up, from a few dozen queries."""

from typing import TYPE_CHECKING

import numpy as np

from harness.explain.lime import Masker, fit
from harness.scheduler import Search

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt


def lime_guidance(attempt: "Attempt") -> Search[dict[str, float]]:
    masker = Masker(attempt.text)
    count = len(masker.words)
    groups = min(count, attempt.budget // 4)
    masks = attempt.rng.permutation(count) % groups == np.arange(groups)[:, None]
    margins = yield from attempt.measure(masker.texts(masks))
    weights = fit(masks, margins, np.ones(len(masks)), penalty=0.1)
    return dict(zip(masker.words, weights.tolist(), strict=True))
