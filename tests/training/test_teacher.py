"""Training a text classifier, and the labels that a teacher gives."""

import pytest
import torch
from transformers import BertConfig, BertModel

from memeveil_training.data.grammar import Sentence
from memeveil_training.data.suspects import most_suspect
from memeveil_training.language import teacher
from memeveil_training.language.model import TextClassifier
from memeveil_training.language.phases import Phase

WORDS = ["cruel", "kind", "day", "night", "very"]
LABELLED = [
    Sentence("captions", f"{tone} {rest}", "train", {"hate": float(tone == "cruel")})
    for tone in ("cruel", "kind")
    for rest in ("day", "very day", "night")
]
COURSE = [(Phase({}, (0.01, 0)), LABELLED * 400)]
UNLABELLED = [
    Sentence("jokes", text, "train", {}) for text in ("very very kind", "cruel", "kind", "very cruel")
]


class Tiny(TextClassifier):
    def __init__(self):
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
        super().__init__(BertModel(BertConfig(vocab_size=8, **sizes), add_pooling_layer=False), 0)

    def ids(self, text):
        return [2 + WORDS.index(word) for word in text.split()]


@pytest.fixture(autouse=True)
def tiny_teacher(monkeypatch):
    monkeypatch.setattr(teacher, "Teacher", Tiny)
    monkeypatch.setattr(teacher, "PART", 3)


def test_each_sentence_gets_the_teachers_chances_for_itself(tmp_path):
    taught = teacher.labelled_by_teacher(COURSE, UNLABELLED, tmp_path)
    assert [entry.text for entry in taught] == [entry.text for entry in UNLABELLED]
    assert [entry.labels["hate"] > 0.5 for entry in taught] == [False, True, False, True]
    assert all(0 < chance < 1 for entry in taught for chance in entry.labels.values())


def test_a_stopped_run_labels_only_what_it_had_not_saved(tmp_path, monkeypatch):
    first = teacher.labelled_by_teacher(COURSE, UNLABELLED[:3], tmp_path)
    asked = []
    monkeypatch.setattr(teacher, "predict", lambda _, texts: asked.extend(texts) or torch.zeros(1, 11))
    assert teacher.labelled_by_teacher(COURSE, UNLABELLED, tmp_path)[:3] == first
    assert asked == ["very cruel"]


def test_the_most_suspect_sentences_are_those_like_the_flagged_ones():
    assert {entry.text for entry in most_suspect(UNLABELLED, LABELLED, 2)} == {"cruel", "very cruel"}
