"""Measurements with 95% intervals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, rankdata

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    count: int
    is_share: bool

    def __str__(self) -> str:
        if not self.count:
            return "none"
        if self.is_share:
            return f"{self.value:.1%} ({100 * self.low:.1f} to {100 * self.high:.1f})"
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def _bootstrapped(measure: Callable[[np.ndarray], float], count: int) -> Figure:
    if count == 0:
        return Figure(np.nan, np.nan, np.nan, 0, is_share=False)
    rng = np.random.default_rng(0)
    low, high = np.nanquantile(
        [measure(rng.integers(count, size=count)) for _ in range(RESAMPLES)], [0.025, 0.975]
    )
    return Figure(measure(np.arange(count)), float(low), float(high), count, is_share=False)


def share(hits: np.ndarray) -> Figure:
    """Takes Wilson's interval, which is not empty when all are hits or none is."""
    if not len(hits):
        return Figure(np.nan, np.nan, np.nan, 0, is_share=True)
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return Figure(float(hits.mean()), low, high, len(hits), is_share=True)


def mean_of(values: np.ndarray) -> Figure:
    return _bootstrapped(lambda rows: float(values[rows].mean()), len(values))


def auroc(labels: np.ndarray, scores: np.ndarray) -> Figure:
    def measure(rows: np.ndarray) -> float:
        # By ranks: scikit-learn's own is far slower over a thousand resamples.
        positive = labels[rows] == 1
        positives, negatives = positive.sum(), (~positive).sum()
        if not positives or not negatives:
            return np.nan
        return float((rankdata(scores[rows])[positive].mean() - (positives + 1) / 2) / negatives)

    return _bootstrapped(measure, len(labels))
