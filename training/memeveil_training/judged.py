"""Examples with the scores that the daemon's own judge gives them, passages and panels included."""

from dataclasses import dataclass

import numpy as np

from memeveil.judge.evidence import FullScores, Needs
from memeveil.models.pack import Pack
from memeveil_training.data.example import Example
from memeveil_training.features import Features, side_by_side


@dataclass(frozen=True)
class Judged:
    examples: list[Example]
    # Each has a row for each example, and a column for each name in the manifest.
    categories: np.ndarray
    topics: np.ndarray

    @classmethod
    def by(cls, pack: Pack, features: Features, examples: list[Example]) -> "Judged":
        judge = features.judge(pack)

        def scores_of(example: Example) -> FullScores:
            scores = judge.judge([example.path.read_bytes()], Needs(embeddings=False)).scores
            assert isinstance(scores, FullScores)
            return scores

        scores = side_by_side("judging", scores_of, examples)
        return cls(
            examples,
            np.array([list(each.categories.values()) for each in scores]),
            np.array([list(each.topics.values()) for each in scores]),
        )

    def where(self, **wanted: object) -> np.ndarray:
        """Marks the rows whose examples have those attributes."""
        return np.array(
            [all(getattr(entry, name) == value for name, value in wanted.items()) for entry in self.examples]
        )

    def labelled(self, category: str) -> np.ndarray:
        return np.array([entry.labels.get(category, 0) > 0.5 for entry in self.examples])
