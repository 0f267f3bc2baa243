import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from memeveil_training.errors import TrainingError
from memeveil_training.loop import half_precision, rate_share
from memeveil_training.results import read_plan, recipes_of
from memeveil_training.systems.metrics import majority_baseline, matching_offsets, measure
from memeveil_training.systems.recipe import change_of, load_recipe


def test_every_row_of_the_results_is_a_valid_recipe_of_its_own():
    recipes = [recipes_of(table, row)[0].as_toml() for table in read_plan().tables for row in table.rows]
    assert len(set(recipes)) == len(recipes) > 30


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.epoch=3", "unknown field `epoch`"),
        ("training.batch=0", r"training\.batch"),
        ("data.set=harm", "data.set is one of"),
        ('data.tasks=["D"]', "has the tasks A, B, C, not D"),
        ('model.many_of_many=["A"]', "cannot be many-of-many"),
        ("model.cca_weight=0.1", "needs a batch of 32"),
        ("epochs", "section.key=value"),
    ],
)
def test_a_wrong_setting_is_named(setting, message):
    with pytest.raises(TrainingError, match=message):
        load_recipe("hcilab", change_of(setting))


def test_the_schedules():
    linear = load_recipe("simclip").training
    assert [rate_share(linear, step, 10) for step in (0, 9, 10, 55)] == [0.1, 1, 1, 0.5]
    cosine = load_recipe("hcilab", {"training": {"restart_epochs": 2}}).training
    assert [rate_share(cosine, step, 10) for step in (0, 10, 20)] == pytest.approx([1, 0.5, 1])


@pytest.mark.parametrize(("has_bfloat", "expected"), [(True, torch.bfloat16), (False, torch.float16)])
def test_cuda_gets_mixed_precision(monkeypatch, has_bfloat, expected):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat)
    settings = load_recipe("simclip").training
    assert [half_precision(settings, torch.device(name)) for name in ("cuda", "cpu")] == [expected, None]


@given(st.integers(0, 1000), st.integers(2, 5))
def test_the_figures_are_scikit_learns(seed, answers):
    rng = np.random.default_rng(seed)
    labels, chances = rng.permutation(20) % answers, rng.dirichlet(np.ones(answers), 20)
    ours, said = measure(labels, chances), chances.argmax(axis=1)
    macro = metrics.precision_recall_fscore_support(labels, said, average="macro", zero_division=0)[:3]
    assert (ours.precision, ours.recall, ours.macro_f1) == pytest.approx(macro)
    assert ours.weighted_f1 == pytest.approx(metrics.f1_score(labels, said, average="weighted"))
    assert ours.confusion == metrics.confusion_matrix(labels, said).tolist()


def test_the_majority_class_is_the_training_splits():
    assert majority_baseline(np.array([1, 1, 0]), np.array([0, 0, 0, 1]), 2).accuracy == 0.25


@given(st.integers(0, 1000), st.sampled_from([0.01, 1, 30]))
def test_matched_answers_come_as_often_as_the_true_ones(seed, scale):
    rng = np.random.default_rng(seed)
    logits, labels = scale * rng.normal([5, 0, -3], size=(400, 3)), rng.choice(3, 400, p=[0.1, 0.3, 0.6])
    said = (logits + matching_offsets(logits, labels)).argmax(axis=1)
    assert np.abs(np.bincount(said) - np.bincount(labels)).max() <= 4


def test_a_ramp_ends_at_its_final_rate():
    ramp = load_recipe("simclip", {"training": {"schedule": "ramp", "final_rate": 0.5}}).training
    assert [rate_share(ramp, step, 10) for step in (0, 49, 99)] == pytest.approx([0.0995, 0.75, 0.5])
