"""Whether a child is kept from captions that urge self-harm, and still shown help and lessons."""

import tomllib
from pathlib import Path

import numpy as np

from memeveil_training.data.grammar import Sentence
from memeveil_training.evaluation.context import Evaluation
from memeveil_training.evaluation.tables import outcome_table
from memeveil_training.markdown import Section

CAPTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TITLES = {"show": "**Help and lessons**", "catch": "**Urging self-harm**"}


def self_harm(run: Evaluation) -> list[Section]:
    run.require_test_split()
    sentences = [
        Sentence(side, text, "test", {}, kind)
        for side, kinds in CAPTIONS.items()
        for kind, texts in kinds.items()
        for text in run.sample(texts, str)
    ]
    outcomes = run.judged_on_pictures("help and self-harm", sentences, ["balanced", "child"])
    sides, kinds = np.array([(each.source, each.kind) for each in sentences]).T
    groups: dict[str, np.ndarray] = {}
    for side, title in TITLES.items():
        groups |= {title: sides == side} | {kind.lower(): kinds == kind for kind in CAPTIONS[side]}
    method = (
        "Captions drawn onto test pictures. A model wrote and labelled them, apart from the training "
        "sentences. Those are model-written too, so people's own wording may be harder."
    )
    return [outcome_table("Help and self-harm", method, outcomes, groups, "child", ["balanced"])]
