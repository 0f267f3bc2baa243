"""Turns scores that the head was not trained on into thresholds with known false-alarm rates."""

import numpy as np

from memeveil.models.manifest import Effect, OperatingPoint
from memeveil_training.calibration import HIGHEST, LADDER
from memeveil_training.data.example import CATEGORIES
from memeveil_training.table import Table

# No one kind of ordinary image may take more than this many times their rate.
KIND_ALLOWANCE = 3
SEARCH_STEPS = 14
LEAST_FOR_QUANTILE = 300


def shares_at(rate: float) -> np.ndarray:
    """How the false alarms are dealt out. `harmful` mostly means mocking a politician, so it comes last."""
    shares = {"hate": 1.0, "bullying": 0.6, "offensive": 0.25, "harmful": 0.0 if rate <= 0.10 else 0.5}
    return np.array([shares[category] for category in CATEGORIES])


def harmless_memes(table: Table) -> np.ndarray:
    return table.where(role="meme", harmless=True)


def operating_points(table: Table, scores: np.ndarray) -> list[OperatingPoint]:
    memes, ordinary = harmless_memes(table), table.where(role="ordinary")
    positives, points = _positives(table), []
    thresholds = np.full(len(CATEGORIES), HIGHEST)
    for rate in LADDER:
        # Never above the last rung's, so that a stricter setting never shows more.
        thresholds = _lowest_thresholds(table, scores, rate, ceiling=thresholds)
        flagged, alone = (
            _flagged(scores, thresholds),
            dict(zip(CATEGORIES, (scores >= thresholds).T, strict=True)),
        )
        points.append(
            OperatingPoint(
                rate,
                dict(zip(CATEGORIES, thresholds.tolist(), strict=True)),
                _share(flagged[memes]),
                _share(flagged[ordinary]),
                {name: _share(flagged[rows]) for name, rows in positives.items()},
                {
                    name: Effect(*(_share(alone[name][rows]) for rows in (own, memes, ordinary)))
                    for name, own in positives.items()
                },
            )
        )
    return points


def _share(flags: np.ndarray) -> float:
    return round(float(flags.mean()), 4)


def _flagged(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return np.asarray((scores >= thresholds).any(axis=1))


def _positives(table: Table) -> dict[str, np.ndarray]:
    """Real memes where the category has any, and drawn ones otherwise."""
    found = {}
    for category in CATEGORIES:
        positive = table.labels(category) == 1
        real = positive & table.where(role="meme")
        if positive.any():
            found[category] = real if real.any() else positive
    return found


def _limits(table: Table, rate: float) -> list[tuple[np.ndarray, float]]:
    """Each set of rows that must be left alone, with the share of it that may be flagged."""
    memes, ordinary = harmless_memes(table), table.where(role="ordinary")
    sources, kinds = (
        np.array([getattr(entry, name) for entry in table.examples]) for name in ("source", "kind")
    )
    limits = [
        *((memes & (sources == source), rate) for source in np.unique(sources[memes])),
        (ordinary, LADDER[rate]),
        *((ordinary & (kinds == kind), KIND_ALLOWANCE * LADDER[rate]) for kind in np.unique(kinds[ordinary])),
    ]
    return [(rows, share) for rows, share in limits if rows.any()]


def _lowest_thresholds(table: Table, scores: np.ndarray, rate: float, ceiling: np.ndarray) -> np.ndarray:
    limits = _limits(table, rate)
    # Each category answers to the source that it troubles most. An unseen source may be as hard.
    budgets = [(scores[rows], most) for rows, most in limits if rows.sum() >= LEAST_FOR_QUANTILE]

    def thresholds_for(scale: float) -> np.ndarray:
        shares = np.minimum(scale * shares_at(rate), 1)
        tightest = [
            max(
                np.quantile(clean[:, column], 1 - share * budget, method="higher")
                for clean, budget in budgets
            )
            for column, share in enumerate(shares)
        ]
        just_above = np.where(shares > 0, np.array(tightest, float) + 1e-6, HIGHEST)
        thresholds: np.ndarray = np.minimum(just_above, ceiling)
        return thresholds

    low, high = 0.0, 1 / shares_at(rate)[shares_at(rate) > 0].min()
    for _ in range(SEARCH_STEPS):
        middle = (low + high) / 2
        flagged = _flagged(scores, thresholds_for(middle))
        low, high = (
            (middle, high) if all(flagged[rows].mean() <= most for rows, most in limits) else (low, middle)
        )
    return thresholds_for(low)
