"""A pack from one's own memes, on made-up evidence in which the label is planted."""

import numpy as np
import pytest

from memeveil.judge.evidence import Evidence, FullScores
from memeveil.models.loading import open_stage
from memeveil.models.model_cache import ModelCache
from memeveil.models.pack import Pack
from memeveil.moderation.tables import LabelError
from memeveil_training.own import train as training
from memeveil_training.own.probe import Probe, features_of

BASE = Pack.open()
LABELS = ["fine", "fine", "spam", "hate"]


def made_up(count, seed, signal=4):
    rng, evidence, labels = np.random.default_rng(seed), [], LABELS * (count // 4)
    for label in labels:
        picture, caption = rng.normal(size=(2, 1, 32))
        picture[0, 0] += signal * (label == "spam")
        scores = dict(zip(BASE.manifest.categories, rng.uniform(0, 0.3, 4), strict=True))
        scores["hate"] += 0.15 * signal * (label == "hate")
        embeddings = {
            name: (rows / np.linalg.norm(rows)).astype(np.float32)
            for name, rows in (("picture", picture), ("caption", caption))
        }
        evidence.append(Evidence(FullScores(scores, {}, embeddings), "", None, b""))
    return evidence, labels


def served(pack, evidence):
    runner = open_stage(pack.manifest.stages[-1], pack.folder, ModelCache(pack.folder), 1)
    rows = (
        entry.embeddings | {"head": np.array([[*entry.scores.categories.values()]], np.float32)}
        for entry in evidence
    )
    return np.concatenate([runner.run(row)["scores"] for row in rows])


def test_it_learns_each_category_and_its_presets_hold_on_new_images(tmp_path):
    training.train(BASE, *made_up(400, 0), tmp_path)
    pack, (evidence, labels) = Pack.open(tmp_path), made_up(1000, 1)
    flags = served(pack, evidence) >= [*pack.thresholds(0.1).values()]
    assert pack.manifest.categories == ["hate", "spam"]
    assert 0.03 < flags[np.array(labels) == "fine"].any(axis=1).mean() < 0.13
    assert min(flags[np.array(labels) == name, at].mean() for at, name in enumerate(["hate", "spam"])) > 0.9


def test_the_exported_stage_agrees_with_the_probe(tmp_path):
    probe, (evidence, _) = Probe(np.random.default_rng(0).normal(size=(68, 1)), np.ones(1)), made_up(8, 0)
    pack = training.export_pack(BASE, probe, ["spam"], [], tmp_path)
    np.testing.assert_allclose(
        served(pack, evidence), probe.scores(np.stack([*map(features_of, evidence)])), atol=1e-5
    )


def test_reposts_do_not_flatter_the_report(tmp_path):
    evidence, labels = made_up(120, 0, signal=0)
    report = training.train(BASE, evidence * 3, labels * 3, tmp_path)
    assert float(report[1].split()[3]) < 0.7
    with pytest.raises(LabelError, match="Without reposts, fine has 2"):
        training.train(BASE, evidence[:4] * 20, labels[:4] * 20, tmp_path)
