"""Fits, calibrates and exports a head on made-up features in which the label is planted."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from memeveil.models.loading import open_stage
from memeveil.models.model_cache import ModelCache
from memeveil_training.data.example import CATEGORIES, HARMLESS, Example, split_by
from memeveil_training.export.head import export_head
from memeveil_training.figures import auroc, share
from memeveil_training.head.fit import Aids, calibrated_head, fit_head, logits_of
from memeveil_training.head.labels import with_implied
from memeveil_training.head.model import Sight
from memeveil_training.head.thresholds import LADDER, operating_points
from memeveil_training.table import Table, pool_windows


class NoCounterfactuals:
    def over(self, table, seed):
        return table[np.arange(0)]


HELP = Aids(NoCounterfactuals(), np.eye(8)[0])


def made_up(count, seed=0):
    rng = np.random.default_rng(seed)
    features = {
        name: rng.normal(size=(count, 8)).astype(np.float32) for name in ("picture", "caption", "language")
    }
    examples = []
    for row in range(count):
        split, hateful = split_by(str(row)), row % 3 == 0
        features["picture"][row, 0] += 3 * hateful
        features["language"][row, :3] -= 4
        if row % 3 == 2:
            examples.append(Example("ordinary", "ordinary", Path(), split, HARMLESS, kind="photos"))
        else:
            examples.append(Example(f"set {row % 2}", "meme", Path(), split, {"hate": float(hateful)}))
    return Table(examples, [""] * count, features, np.arange(count) // 3)


@pytest.fixture(scope="module")
def fitted():
    return calibrated_head(made_up(3000), HELP)


def test_the_head_learns_what_it_can_see_and_nothing_when_blinded(fitted):
    unseen = made_up(900, seed=1)
    blind = fit_head(made_up(1500), HELP, Sight(picture=False))
    seeing, blinded = (
        roc_auc_score(unseen.labels("hate"), logits_of(head, unseen)[:, 0]) for head in (fitted[0], blind)
    )
    assert seeing > 0.95 and blinded < 0.6


def test_test_rows_change_neither_the_head_nor_its_thresholds(fitted):
    table = made_up(3000)
    table.features["picture"][table.where(split="test")] = 99
    assert calibrated_head(table, HELP)[1] == fitted[1]


@pytest.mark.parametrize("windows", [1, 3])
def test_the_exported_head_agrees_with_torch(fitted, tmp_path, windows):
    rows = made_up(windows, seed=2)
    served = {name: matrix[:1] for name, matrix in rows.features.items()} | {
        "language": rows.features["language"]
    }
    scores = open_stage(export_head(fitted[0], tmp_path), tmp_path, ModelCache(tmp_path), 1).run(served)[
        "output"
    ]
    first = rows[np.arange(1)]
    first.features["language"][0] = pool_windows(rows.features["language"])
    np.testing.assert_allclose(scores, logits_of(fitted[0], first).sigmoid(), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_thresholds_use_their_budget_and_keep_within_it_for_each_source(seed):
    table = made_up(3000)
    scores = np.random.default_rng(seed).random((len(table), len(CATEGORIES))) * 0.99
    scores[table.where(source="set 1")] **= 0.5
    scores[table.where(role="ordinary")] *= 0.5
    for point in operating_points(table, scores):
        flagged, rate = (scores >= list(point.thresholds.values())).any(axis=1), point.false_alarm_rate
        assert 0.5 * rate <= flagged[table.where(source="set 1", harmless=True)].mean() <= rate
        assert flagged[table.where(role="ordinary")].mean() <= LADDER[rate]
        assert (point.thresholds["harmful"] > 0.999) == (rate <= 0.1)


def test_mocking_a_politician_is_not_hate_or_bullying():
    meme = Example("harm-c", "meme", Path(), "train", {"harmful": 1}, "Trump's new plan", kind="individual")
    assert with_implied(meme) == {"harmful": 1, "hate": 0, "bullying": 0}


def test_figures_match_the_usual_ones():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    scores = (labels + rng.normal(size=400)).round(1)
    assert auroc(labels, scores).value == pytest.approx(roc_auc_score(labels, scores))
    half = share(np.arange(400) % 2 == 0)
    assert (half.low, half.value, half.high) == pytest.approx((0.451, 0.5, 0.549), abs=0.01)
