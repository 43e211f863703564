"""Shares with 95% intervals."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float | None = None  # null when nothing was counted
    interval: tuple[float, float] | None = None
    count: int = 0  # the examples that it rests on

    def __str__(self) -> str:
        if self.value is None or self.interval is None:
            return "n/a"
        return f"{self.value:.2f} [{self.interval[0]:.2f}, {self.interval[1]:.2f}]"

    @property
    def misses(self) -> int:
        """Of an unweighted share, the examples on its other side."""
        return round(self.count * (1 - (self.value or 0)))

    def divided_by(self, divisor: float | None) -> "Estimate":
        if not divisor or self.value is None or self.interval is None:
            return Estimate(count=self.count)
        return Estimate(self.value / divisor, (self.interval[0] / divisor, self.interval[1] / divisor), self.count)


def _wilson(p: float, n: float) -> tuple[float, float]:
    """SciPy's takes whole counts only, and a weighted sample's effective size is not one."""
    centre, reach = p + Z**2 / (2 * n), Z * sqrt(p * (1 - p) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return (centre - reach) / scale if p > 0 else 0.0, (centre + reach) / scale if p < 1 else 1.0


def paired_difference(ours: NDArray[np.bool_], theirs: NDArray[np.bool_]) -> Estimate:
    """Our share less theirs on the same examples, from Wilson's intervals on the two ways to disagree (MOVER)."""
    if not (n := len(ours)):
        return Estimate()
    won, lost = float(np.mean(ours & ~theirs)), float(np.mean(theirs & ~ours))
    (won_low, won_high), (lost_low, lost_high) = _wilson(won, n), _wilson(lost, n)
    opposed = sqrt(won * lost / ((1 - won) * (1 - lost))) if won and lost else 0.0

    def reach(one: float, other: float) -> float:
        return sqrt(one**2 + other**2 + 2 * opposed * one * other)

    gain = won - lost
    return Estimate(
        gain, (gain - reach(won - won_low, lost_high - lost), gain + reach(won_high - won, lost - lost_low)), n
    )


def share(hits: ArrayLike, weights: ArrayLike | None = None) -> Estimate:
    """The share of true values, with Wilson's interval. Unequal weights widen it, by Kish's effective size."""
    hits = np.asarray(hits, dtype=bool)
    if not len(hits):
        return Estimate()
    w = np.ones(len(hits)) if weights is None else np.asarray(weights, dtype=float)
    p = float(w[hits].sum() / w.sum())
    return Estimate(p, _wilson(p, float(w.sum() ** 2 / (w**2).sum())), len(hits))
