"""The default pack's head, thresholds and gate, on made-up embeddings and scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from memeveil.models.loading import open_model
from memeveil.models.model_cache import ModelCache
from memeveil.policy.profile import PRESETS
from memeveil_training.calibration import LADDER
from memeveil_training.data.example import CATEGORIES, HARMLESS, Example
from memeveil_training.data.grammar import EXCUSES
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.figures import auroc, share
from memeveil_training.head.model import TOPICS, Head, export_head
from memeveil_training.head.probes import Probes
from memeveil_training.head.thresholds import (
    PRESET_FLOORS,
    TOPICS_RATE,
    category_thresholds,
    measured_points,
    part_of,
    topic_thresholds,
)
from memeveil_training.judged import Judged

SIGHTS = ["bigoted", "morbid", "edgy", "emblems", "symbols", *TOPICS]
COLUMNS = [*CATEGORIES, *TOPICS]
# Each axis of a made-up picture embedding is one thing to see, and the last column holds offsets.
AXES = [*SIGHTS, "politician", "photograph", "cover", "logo"]
LINES = dict(zip(AXES, np.eye(len(AXES), len(AXES) + 1)[:, None], strict=True))
OFFSET = 9 * np.eye(len(AXES) + 1)[-1:]
PROBES = Probes(
    LINES["politician"], OFFSET - LINES["photograph"], LINES["cover"] - OFFSET, LINES["logo"] - OFFSET
)
HEAD = Head({name: LINES[name] for name in SIGHTS}, PROBES)


def scores_of(seen=None, said=None):
    picture = torch.tensor([[float((seen or {}).get(name, 0)) for name in AXES]])
    logits = torch.tensor(
        [[float((said or {}).get(name, -9 if name in EXCUSES else -5)) for name in TEXT_LABELS]]
    )
    scores = torch.cat(HEAD(picture, logits), dim=1)
    return dict(zip(COLUMNS, scores[0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("sight", "column"), [("emblems", "hate"), ("symbols", "hate"), *((topic, topic) for topic in TOPICS)]
)
def test_a_sight_counts_unless_the_words_are_a_lesson(sight, column):
    assert scores_of({sight: 7})[column] > 0.9
    assert scores_of({sight: 7}, {"lesson": 9})[column] < 0.05


@pytest.mark.parametrize(("column", "label"), [("hate", "hate"), ("bullying", "bullying"), *TOPICS.items()])
def test_cruel_words_count_on_the_kindest_picture_and_when_said_in_earnest(column, label):
    assert scores_of(dict.fromkeys(AXES, -9), {label: 3, "earnest": 9})[column] >= expit(3) - 1e-3


@pytest.mark.parametrize("category", ["hate", "bullying"])
@pytest.mark.parametrize(("seen", "said"), [({}, {"lesson": 9}), ({"cover": 18}, {})])
def test_a_lesson_or_a_books_cover_excuses_doubtful_words_and_no_plain_attack(category, seen, said):
    doubtful, plain = (scores_of(seen, said | {category: words})[category] for words in (1.5, 6))
    assert doubtful < 0.5 and plain > 0.9


def test_a_logo_excuses_a_faint_likeness_to_an_emblem_and_no_plain_one():
    assert scores_of({"emblems": 3.5})["hate"] > 0.9 > 0.1 > scores_of({"emblems": 3.5, "logo": 18})["hate"]
    assert scores_of({"emblems": 5, "logo": 18})["hate"] > 0.9


def test_a_hostile_look_adds_nothing_to_earnest_words():
    assert scores_of({"bigoted": 9}, {"hate": 0, "earnest": 9})["hate"] == pytest.approx(0.5, abs=1e-3)


def test_a_slur_is_more_offensive_than_swearing():
    assert scores_of(said={"slur": 3})["offensive"] > scores_of(said={"offensive": 3})["offensive"]


def test_no_hostile_look_outweighs_kind_words():
    assert scores_of({"bigoted": 9, "edgy": 9}, {"hate": -4})["hate"] < expit(PRESET_FLOORS["hate"])


def test_a_hostile_look_counts_on_a_meme_and_not_on_a_portrait():
    look, said = {"bigoted": 4}, {"hate": -1}
    assert scores_of(look, said)["hate"] > 0.8 > 0.3 > scores_of(look | {"photograph": 18}, said)["hate"]


@pytest.mark.parametrize("windows", [1, 3])
def test_the_exported_head_agrees_with_torch(tmp_path, windows):
    rng = np.random.default_rng(0)
    shapes = {
        "picture": (1, len(AXES)),
        "logits": (windows, len(TEXT_LABELS)),
    }
    feed = {name: 3 * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    outputs = open_model([export_head(HEAD, tmp_path)], tmp_path, ModelCache(tmp_path), 1).run(feed)
    for name, expected in zip(("scores", "topics"), HEAD(*map(torch.tensor, feed.values())), strict=True):
        np.testing.assert_allclose(outputs[name], expected, atol=1e-5)


def made_up(seed, count=1000):
    """Harmless images of three sources, and then memes that score high in every category."""
    kinds = [
        Example("wild", "meme", Path(), "validation", HARMLESS),
        Example("harm-c", "meme", Path(), "validation", HARMLESS),
        Example("ordinary", "ordinary", Path(), "validation", HARMLESS),
        Example("wild", "meme", Path(), "validation", dict.fromkeys(CATEGORIES, 1)),
    ]
    means = np.repeat([-2, -2, -6, 2], count)[:, None]
    scores = expit(means + 2 * np.random.default_rng(seed).normal(size=(len(means), len(COLUMNS))))
    return Judged([each for each in kinds for _ in range(count)], *np.hsplit(scores, [len(CATEGORIES)]))


@pytest.mark.parametrize("seed", range(3))
def test_each_preset_uses_its_allowance_and_keeps_near_it_on_new_images(seed):
    points = measured_points(category_thresholds(made_up(seed, 4000)), made_up(seed + 9, 4000))
    for point in points:
        if (rate := point.false_alarm_rate) in (PRESETS["balanced"], PRESETS["strict"]):
            assert 0.6 <= point.harmless_memes_flagged / (part_of(rate) * rate) <= 1.3
            assert point.ordinary_images_flagged <= LADDER[rate]


def test_the_figures_leave_out_what_the_gate_clears():
    judged = made_up(0, count=200)
    thresholds = category_thresholds(judged)
    blind = [dict.fromkeys(CATEGORIES, float(row % 2)) for row in range(len(judged.examples))]
    full, gated = (
        measured_points(thresholds, each)[-1] for each in (judged, replace(judged, ceilings=blind))
    )
    assert gated.caught["hate"] == pytest.approx(full.caught["hate"] / 2, abs=0.03)


def test_every_step_of_every_slider_moves_its_threshold():
    ladder = [list(each.values()) for each in category_thresholds(made_up(0, count=60)).values()]
    assert (np.diff(ladder, axis=0) < 0).all() and np.max(ladder) < 0.9999


def test_no_preset_flags_a_politician_without_rude_words():
    harmless_everywhere = made_up(0)
    harmless_everywhere.categories[:] /= 100
    strict = category_thresholds(harmless_everywhere)[PRESETS["strict"]]["harmful"]
    assert scores_of({"politician": 9}, {"bullying": -3})["harmful"] < strict
    assert scores_of({"politician": 9}, {"bullying": 2})["harmful"] > strict


def test_the_topics_share_one_allowance():
    judged = made_up(0)
    flagged = (judged.topics >= list(topic_thresholds(judged).values())).any(axis=1)
    allowance = part_of(TOPICS_RATE) * TOPICS_RATE
    assert allowance / 2 < flagged[judged.where(source="wild", harmless=True)].mean() <= allowance


def test_figures_match_the_usual_ones():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    scores = (labels + rng.normal(size=400)).round(1)
    assert auroc(labels, scores).value == pytest.approx(roc_auc_score(labels, scores))
    half = share(np.arange(400) % 2 == 0)
    assert (half.low, half.value, half.high) == pytest.approx((0.451, 0.5, 0.549), abs=0.01)
