"""The default pack's thresholds, set on validation images, and what they then do to test images."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from memeveil.models.manifest import OperatingPoint
from memeveil.policy.profile import PRESETS
from memeveil_training.calibration import (
    HIGHEST,
    LADDER,
    Limit,
    expected_within,
    measured_point,
    operating_points,
)
from memeveil_training.data.example import CATEGORIES
from memeveil_training.head.model import TOPICS
from memeveil_training.judged import Judged

# A rate is a promise for any source, and `wild` is an easy one. These are the parts of each preset's rate
# that it, and the ordinary images, may use.
PARTS = {PRESETS["relaxed"]: 1.0, PRESETS["balanced"]: 0.5, PRESETS["strict"]: 0.42}
# Of four thresholds, about two are held up by those memes and not by another limit.
THRESHOLDS_THAT_BIND = 2
OBSCENE = 0.98
# How the false alarms are dealt out.
CATEGORY_WEIGHTS = {"hate": 1.0, "bullying": 0.5, "offensive": 0.25, "harmful": 0.1}
# In log-odds, between neighbouring steps of a slider. A few hundred memes would leave some steps alike.
LEAST_STEP = 0.05
# In log-odds: no preset goes under these. Chats and offers of help, which are not among these images, would
# be flagged under the first three, and a politician's picture with no rude words under the last.
PRESET_FLOORS = {"hate": 1.0, "bullying": 0.0, "offensive": 0.0, "harmful": 0.5}
# The rate of the ladder that the topics share, and the score under which none is ever believed.
TOPICS_RATE, LEAST_TOPIC_THRESHOLD = 0.17, 0.2


def part_of(rate: float) -> float:
    shares = np.interp(rate, [0, *PARTS, 1], [0, *(each * part for each, part in PARTS.items()), 0.5])
    return float(shares / rate)


def _limits(judged: Judged) -> list[Limit]:
    # The ordinary images are only presumed harmless, and a few of their jokes swear outright.
    ordinary = judged.where(role="ordinary") & (judged.categories[:, CATEGORIES.index("offensive")] < OBSCENE)
    harm_c = judged.where(source="harm-c", harmless=True)
    return [
        expected_within(
            judged.where(source="wild", harmless=True),
            THRESHOLDS_THAT_BIND,
            lambda rate: part_of(rate) * rate,
        ),
        Limit(harm_c, lambda rate: rate * harm_c.sum()),
        Limit(ordinary, lambda rate: part_of(rate) * LADDER[rate] * ordinary.sum()),
    ]


def _ladder(judged: Judged, scores: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """Gives a row of thresholds for each rate."""
    points = operating_points(
        scores,
        [str(column) for column in range(len(weights))],
        judged.where(source="wild", harmless=True),
        {},
        limits=_limits(judged),
        weights=lambda _rate: weights,
    )
    return np.array([list(point.thresholds.values()) for point in points])


def category_thresholds(validation: Judged) -> dict[float, dict[str, float]]:
    """Gives them for each rate of the ladder."""
    ladder = _ladder(validation, validation.categories, [CATEGORY_WEIGHTS[name] for name in CATEGORIES])
    log_odds = logit(ladder)
    presets = np.array(list(LADDER)) <= PRESETS["strict"]
    log_odds[presets] = log_odds[presets].clip(min=[PRESET_FLOORS.get(name, -np.inf) for name in CATEGORIES])
    for step in reversed(range(len(log_odds) - 1)):
        log_odds[step] = np.maximum(log_odds[step], log_odds[step + 1] + LEAST_STEP)
    return {
        rate: dict(zip(CATEGORIES, row.tolist(), strict=True))
        for rate, row in zip(LADDER, expit(log_odds).clip(max=HIGHEST), strict=True)
    }


def topic_thresholds(validation: Judged) -> dict[str, float]:
    row = _ladder(validation, validation.topics, [1.0] * len(TOPICS))[list(LADDER).index(TOPICS_RATE)]
    return dict(zip(TOPICS, row.clip(min=LEAST_TOPIC_THRESHOLD).tolist(), strict=True))


def measured_points(thresholds: dict[float, dict[str, float]], test: Judged) -> list[OperatingPoint]:
    harmless, ordinary = test.where(source="wild", harmless=True), test.where(role="ordinary")
    positives = {name: test.labelled(name) for name in CATEGORIES}
    return [
        measured_point(rate, each, test.in_a_browser(each), harmless, positives, ordinary)
        for rate, each in thresholds.items()
    ]
