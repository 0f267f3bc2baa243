"""Memes that exist only as features: a labelled sentence joined to another image's picture embedding.

Each picture appears under a kind and a cruel caption, and the pictures come from every source, so neither
a picture's source nor its sharpness can give the label away. No image is drawn, so they cost little.
"""

import random

import numpy as np

from memeveil_training.data.drawn import MEMES, sample_sentences
from memeveil_training.data.example import Example
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.noise import spoil
from memeveil_training.table import Encoders, Table

SENTENCES = {"dynahate": 1300, "toxigen": 400, "davidson": 600, "phrases": 1100, "contrasts": 900}


class Counterfactuals:
    def __init__(self, sentences: list[Sentence], encoders: Encoders) -> None:
        drawn = {entry.text for entry in sample_sentences(sentences, "train", MEMES)}
        self._sentences = [
            entry for entry in sample_sentences(sentences, "train", SENTENCES) if entry.text not in drawn
        ]
        self._captions = [spoil(entry.text, random.Random(entry.text)) for entry in self._sentences]
        self._features = encoders.read_texts(self._captions)

    def over(self, table: Table, seed: int) -> Table:
        """Borrows only harmless pictures, so that the sentence alone decides the label."""
        rng = np.random.default_rng(seed)
        cruel = np.array([any(entry.labels.values()) for entry in self._sentences])
        pictures = rng.choice(np.flatnonzero(table.where(harmless=True)), max(cruel.sum(), (~cruel).sum()))
        rows = np.empty(len(cruel), int)
        for side in (cruel, ~cruel):
            rows[side] = rng.permutation(pictures)[: side.sum()]
        donors = table[rows]
        examples = [
            Example(entry.source, "drawn", donor.path, "train", entry.labels, entry.text, kind=entry.kind)
            for entry, donor in zip(self._sentences, donors.examples, strict=True)
        ]
        return Table(examples, self._captions, donors.features | self._features, donors.groups)
