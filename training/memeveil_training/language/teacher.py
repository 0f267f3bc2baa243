"""A larger English model that knows more of the world, and labels unlabelled captions for the small one."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from memeveil.models.pack import fingerprint
from memeveil.models.preprocess import tokenizer_text
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.language.encoder import load_encoder
from memeveil_training.language.fit import Course, course_name, fit, predict
from memeveil_training.language.model import WINDOW, TextClassifier
from memeveil_training.loop import save_atomically

REPO, REVISION = "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
FROZEN_LAYERS = 4
TAUGHT = ("hate", "bullying", "offensive", "self_harm", "sexual", "violent")
# How many captions' labels are saved together, so that a stopped run loses little.
PART = 4000


class Teacher(TextClassifier):
    def __init__(self) -> None:
        super().__init__(load_encoder(REPO, REVISION), FROZEN_LAYERS)
        self._tokenizer = AutoTokenizer.from_pretrained(REPO, revision=REVISION)

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer(tokenizer_text(text), truncation=True, max_length=WINDOW).input_ids
        return ids


def labelled_by_teacher(course: Course, sentences: Sequence[Sentence], cache: Path) -> list[Sentence]:
    """Trains the teacher on `course`, and gives each sentence its chances as soft labels."""
    teacher, name = functools.cache(lambda: fit(Teacher, course, cache)), course_name(course)
    columns = [TEXT_LABELS.index(label) for label in TAUGHT]
    parts = []
    for start in range(0, len(sentences), PART):
        texts = [entry.text for entry in sentences[start : start + PART]]
        saved = cache / f"taught-{fingerprint(name, texts)}.pt"
        if not saved.exists():
            save_atomically(predict(teacher(), texts).sigmoid(), saved)
        parts.append(torch.load(saved, weights_only=True)[:, columns].numpy())
    return [
        replace(entry, labels=dict(zip(TAUGHT, chances.tolist(), strict=True)))
        for entry, chances in zip(sentences, np.concatenate(parts), strict=True)
    ]
