"""The rates that every pack is calibrated at, and the operating points of one that saw only memes."""

import math

import numpy as np

from memeveil.models.manifest import Effect, OperatingPoint

# The share of harmless memes that may be flagged, and with it the share of ordinary images.
LADDER = {
    **{0.01: 0.001, 0.02: 0.002, 0.03: 0.003, 0.05: 0.005, 0.07: 0.007, 0.10: 0.01},
    **{0.13: 0.016, 0.17: 0.025, 0.21: 0.037, 0.25: 0.05, 0.32: 0.07, 0.40: 0.10, 0.50: 0.15},
}
HIGHEST = 1 - 1e-6


def operating_points(scores: np.ndarray, targets: np.ndarray, categories: list[str]) -> list[OperatingPoint]:
    """`scores` come from memes that the model was not fitted on. Each has a column for each category."""
    return [_operating_point(rate, scores, targets, categories) for rate in LADDER]


def _operating_point(
    rate: float, scores: np.ndarray, targets: np.ndarray, categories: list[str]
) -> OperatingPoint:
    fine = ~targets.any(axis=1)
    # The categories share the rate. A new fine image is as likely to take any rank as these were.
    allowed = max(0, math.floor(rate / len(categories) * (fine.sum() + 1)) - 1)
    thresholds = np.clip(-np.sort(-scores[fine], axis=0)[allowed] + 1e-6, 1e-6, HIGHEST)
    flags = scores >= thresholds
    columns = list(enumerate(categories))
    return OperatingPoint(
        rate,
        dict(zip(categories, thresholds.tolist(), strict=True)),
        float(flags[fine].any(axis=1).mean()),
        None,
        {name: float(flags[targets[:, at]].any(axis=1).mean()) for at, name in columns},
        {
            name: Effect(float(flags[targets[:, at], at].mean()), float(flags[fine, at].mean()), None)
            for at, name in columns
        },
    )
