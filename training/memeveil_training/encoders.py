"""The default pack's encoders, run through the cache on paths and texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memeveil.models.manifest import Stage
from memeveil_training.data.example import Example
from memeveil_training.features import Features


@dataclass(frozen=True)
class Encoders:
    features: Features
    picture: Stage
    caption: Stage
    language: Stage

    def pictures(self, examples: Sequence[Example]) -> np.ndarray:
        return self.features.of_pictures(self.picture, [entry.path for entry in examples])

    def prompt(self, text: str) -> np.ndarray:
        """Embeds a text in the pictures' space."""
        return np.asarray(self.features.of_texts(self.caption, [text])[0][0])

    def sentences(self, texts: Sequence[str]) -> np.ndarray:
        """Gives the language model's embedding of each text's first window."""
        embedded = self.features.of_texts(self.language, texts, "sentence_embedding")
        return np.stack([windows[0] for windows in embedded])
