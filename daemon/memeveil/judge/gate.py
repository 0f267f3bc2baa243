"""The gate's rule: when cheap estimates are low enough to spare an image the full judgement."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike


def shifted(scores: ArrayLike, log_odds: ArrayLike) -> np.ndarray:
    """Adds to the scores' log-odds."""
    above = np.multiply(scores, np.exp(log_odds), dtype=np.float64)
    return np.asarray(above / (above + 1 - np.asarray(scores)))


def ceilings_of(estimates: Sequence[Mapping[str, float]], margins: Mapping[str, float]) -> dict[str, float]:
    """Gives the highest that each real score is believed to be.

    `estimates` are all those of one image: the bare picture's, the caption's and each passage's.
    """
    return {
        name: float(shifted(max(each[name] for each in estimates), margin))
        for name, margin in margins.items()
    }


def is_cleared(ceilings: Mapping[str, float], thresholds: Mapping[str, float]) -> bool:
    return all(ceilings[name] < threshold for name, threshold in thresholds.items())
