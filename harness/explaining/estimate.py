"""LIME's weight for every word of a text, from far fewer queries than the `lime` package needs.

That package removes 1 to n of the n distinct words, each count equally often, weights each sample by its
closeness to the text, and fits a ridge regression to 5,000 samples. This module estimates the same fit.
"""

from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise
from math import comb

import numpy as np

from harness.scheduler import Ask, Search
from harness.scoring.model import Flags, Floats
from harness.scoring.scorer import Scorer, complete, where_answered
from harness.text import words

REFERENCE_SAMPLES = 5000
KERNEL_WIDTH = 25


@dataclass(frozen=True)
class Explanation:
    words: tuple[str, ...]  # distinct, in order of appearance
    weights: tuple[float, ...]  # toward the predicted class

    @property
    def decisive(self) -> list[tuple[str, float]]:
        """The words whose weight exceeds the standard deviation of all."""
        spread = np.std(self.weights or 0)
        return [(word, weight) for word, weight in zip(self.words, self.weights, strict=True) if weight > spread]

    @property
    def doe(self) -> float | None:
        """A lone word has none."""
        return len(self.decisive) / len(self.words) if len(self.words) > 1 else None


class Masker:
    """Removes distinct words from a text, wherever they occur, and leaves all else in place."""

    def __init__(self, text: str) -> None:
        self.spans = words(text)
        self.words = tuple(dict.fromkeys(span.text for span in self.spans))
        number = {word: index for index, word in enumerate(self.words)}
        self.word_at = [number[span.text] for span in self.spans]
        cuts = [0, *(cut for span in self.spans for cut in span[:2]), len(text)]
        self._pieces = [text[start:end] for start, end in pairwise(cuts)]

    def texts(self, masks: Flags) -> list[str]:
        """One text for each row of `masks`, which marks the words to keep."""
        kept = np.ones((len(masks), len(self._pieces)), dtype=bool)
        kept[:, 1::2] = masks[:, self.word_at]
        return ["".join(compress(self._pieces, row)) for row in kept.tolist()]


def closeness(kept_share: Floats) -> Floats:
    """LIME's exponential kernel on the cosine distance between a mask and the whole text."""
    return np.asarray(np.exp(-((100 * (1 - np.sqrt(kept_share)) / KERNEL_WIDTH) ** 2) / 2))


def fit(masks: Flags, targets: Floats, weights: Floats, penalty: float = 1.0) -> Floats:
    """Weighted ridge regression with an intercept. scikit-learn's checks cost more than the fit at this size.

    A mask that the model failed on has NaN for its target, and is left out.
    """
    if not (known := np.isfinite(targets)).any():
        return np.zeros(masks.shape[1])
    masks, targets, weights = masks[known], targets[known], weights[known]
    root = np.sqrt(weights)
    x = (masks - np.average(masks, axis=0, weights=weights)) * root[:, None]
    y = (targets - np.average(targets, weights=weights)) * root
    if len(x) < x.shape[1]:  # the same answer from the smaller system
        result = x.T @ np.linalg.solve(x @ x.T + penalty * np.eye(len(x)), y)
    else:
        result = np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ y)
    return without_noise(result)


def without_noise(weights: Floats) -> Floats:
    """A constant model's rounding noise is no explanation."""
    return np.where(np.abs(weights) > 1e-9, weights, 0.0)


def sample_count(text: str) -> int:
    """Enough for the mean DoE to settle, but about a million characters at most, so that no text stalls a run."""
    return max(128, min(10 * len(Masker(text).words), 1000, 1_000_000 // max(1, len(text))))


def design(word_count: int, samples: int, rng: np.random.Generator) -> tuple[Flags, Floats]:
    """Masks, the whole text first, each weighted by the part of LIME's 5,000 samples that it stands for."""
    n = word_count
    sizes = np.arange(n)
    mass = closeness(sizes / n) * (REFERENCE_SAMPLES - 1) / n
    masks, weights = [np.ones((1, n), dtype=bool)], [np.ones(1)]
    if 2**n <= samples:
        every = (np.arange(2**n - 1)[:, None] >> sizes & 1).astype(bool)
        kept = every.sum(axis=1)
        return np.vstack([*masks, every]), np.append(1, mass[kept] / [comb(n, size) for size in kept])
    # Sizes are drawn evenly from where the weight is. Words leave in shuffled rounds, so each does equally often.
    count = samples - 1
    quantiles = (np.arange(count) + rng.random()) / count
    kept = np.searchsorted(np.cumsum(mass) / mass.sum(), quantiles).clip(max=n - 1)
    drawn = np.ones((count, n), dtype=bool)
    removals = np.zeros(n)
    for row, size in zip(drawn, kept[::-1], strict=True):
        gone = np.argsort(removals + rng.random(n))[: n - size]
        row[gone] = False
        removals[gone] += 1
    return np.vstack([*masks, drawn]), np.concatenate([*weights, np.full(count, mass.sum() / count)])


def explain(text: str, scorer: Scorer, rng: np.random.Generator, samples: int | None = None) -> Search[Explanation]:
    masker = Masker(text)
    if not masker.words:
        return Explanation((), ())
    masks, weights = design(len(masker.words), samples or sample_count(text), rng)
    replies = yield Ask(scorer.ask_draft, masker.texts(masks))
    (original,) = complete(replies[:1])
    targets = where_answered(partial(scorer.rule.of_predicted_class, original), replies)
    return Explanation(masker.words, tuple(fit(masks, targets, weights).tolist()))
