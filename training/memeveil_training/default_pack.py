"""Assembles the default pack around a trained language model: head, thresholds, tone and gate."""

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import load_file

from memeveil.models.manifest import FORMAT, Manifest, OperatingPoint, Passages, Stage
from memeveil.models.pack import Pack
from memeveil.models.sources import fetch
from memeveil.policy.decide import TOPIC
from memeveil.policy.profile import Profile
from memeveil.policy.topics import READY_MADE
from memeveil.verdict.rules import Rules
from memeveil_training.data.corpus import Corpus
from memeveil_training.data.drawn import Easel
from memeveil_training.data.example import CATEGORIES, Example
from memeveil_training.encoders import Encoders
from memeveil_training.features import Features, side_by_side
from memeveil_training.gate import fit_gate
from memeveil_training.head.model import TOPICS, Head, export_head
from memeveil_training.head.probes import HARM_C_MEMES, ORDINARY_IMAGES, fit_probes
from memeveil_training.head.sights import sight_lines
from memeveil_training.head.thresholds import category_thresholds, measured_points, topic_thresholds
from memeveil_training.judged import Judged
from memeveil_training.language.encoder import LANGUAGES
from memeveil_training.tone import export_tone, fit_guessers
from memeveil_training.towers import Towers

PASSAGES = Passages(penalty=0.4)
CALIBRATING_SETS = ("wild", "symbols", "ordinary", "harm-c")
# Training images too: half a percent of the validation images alone would be one image.
CALIBRATING_ORDINARY = 1000
# The judge needs a whole manifest before there is anything to set thresholds on.
UNCALIBRATED = OperatingPoint(1.0, dict.fromkeys(CATEGORIES, 0.5), 0, None, {})
# How many test images the pack's own figures are measured on, beside all of `wild`.
MEASURED_ORDINARY, MEASURED_HARMFUL = 300, 60


def calibrated_pack(corpus: Corpus, towers: Towers, language: Stage, features: Features) -> Pack:
    """Fits the head and the gate on training splits, and sets thresholds and margins on validation."""
    folder, encoders = features.pack_folder, Encoders(features, towers.picture, towers.caption, language)
    sights = sight_lines(encoders.prompt, load_file(fetch(towers.topics.background, folder)))
    head = Head(sights, fit_probes(corpus, encoders))
    guessers = fit_guessers(corpus.folder, encoders)
    for each in guessers:
        print(f"Tone, {each.question.name}: {each.gains('test').mean():+.1%} on test; kept: {each.is_kept}")
    tone_stage, tone = export_tone([each for each in guessers if each.is_kept], folder)
    manifest = Manifest(
        FORMAT,
        "default",
        towers.ocr,
        [towers.picture, towers.caption, language, tone_stage, export_head(head, folder)],
        list(CATEGORIES),
        [UNCALIBRATED],
        towers.topics,
        tone,
        passages=PASSAGES,
        trained_topics=dict.fromkeys(TOPICS, 0.5),
        languages=LANGUAGES,
    )
    examples = [entry for source in CALIBRATING_SETS for entry in corpus.sample(source, "validation")]
    ordinary = corpus.sample("ordinary", "train", CALIBRATING_ORDINARY)
    validation = Judged.by(Pack(folder, manifest), features, [*examples, *ordinary])
    points = measured_points(category_thresholds(validation), validation)
    manifest = replace(manifest, operating_points=points, trained_topics=topic_thresholds(validation))
    training = [*corpus.sample("harm-c", "train", HARM_C_MEMES), *ordinary[:ORDINARY_IMAGES]]
    gate = fit_gate(Pack(folder, manifest), head, towers.glance, encoders, training, validation)
    return Pack(folder, replace(manifest, gate=gate))


def with_test_figures(pack: Pack, corpus: Corpus, easel: Easel, features: Features) -> Pack:
    """Measures the figures that the settings page shows: through the gate, on images that chose nothing."""
    ordinary = corpus.sample("ordinary", "test", MEASURED_ORDINARY)
    harmful = [entry for entry in corpus.sample("harm-c", "test") if not entry.harmless][:MEASURED_HARMFUL]
    # `wild` has only a handful of bullying memes.
    bullying = [
        easel.meme(entry)
        for entry in corpus.sentences
        if entry.source in ("captions", "formspring")
        and entry.split == "test"
        and entry.labels.get("bullying") == 1
    ]
    test = Judged.by(pack, features, [*corpus.sample("wild", "test"), *ordinary, *harmful, *bullying])
    thresholds = {point.false_alarm_rate: point.thresholds for point in pack.manifest.operating_points}
    assert pack.manifest.topics
    topics = replace(pack.manifest.topics, ordinary_images_flagged=_topic_alarms(pack, features, ordinary))
    return Pack(
        pack.folder, replace(pack.manifest, operating_points=measured_points(thresholds, test), topics=topics)
    )


def _topic_alarms(pack: Pack, features: Features, ordinary: list[Example]) -> dict[str, float]:
    """Gives the share that each ready-made topic flags, and under "any" that all together do."""
    judge, rules = features.judge(pack), Rules(pack, Profile(topics=tuple(READY_MADE)))

    def matches(example: Example) -> list[bool]:
        scores = rules.scores([judge.judge([example.path.read_bytes()], rules.needs())], {})
        return [scores[TOPIC + topic] >= 0.5 for topic in READY_MADE]

    flags = np.array(side_by_side("topics", matches, ordinary))
    columns = dict(zip(READY_MADE, flags.T, strict=True)) | {"any": flags.any(axis=1)}
    return {name: round(float(column.mean()), 4) for name, column in columns.items()}
