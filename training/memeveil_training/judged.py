"""Examples with the scores that the daemon's own judge gives them, passages and panels included."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from memeveil.judge.evidence import Estimate, FullScores, Needs, Scores
from memeveil.judge.gate import is_cleared
from memeveil.models.pack import Pack
from memeveil_training.data.example import Example
from memeveil_training.features import Features, side_by_side


@dataclass(frozen=True)
class Judged:
    examples: list[Example]
    # Each has a row for each example, and a column for each name in the manifest.
    categories: np.ndarray
    topics: np.ndarray
    # The gate's, for each example. None if the pack has no gate yet.
    ceilings: list[Scores] | None = None

    @classmethod
    def by(cls, pack: Pack, features: Features, examples: list[Example]) -> "Judged":
        judge = features.judge(pack)

        def scores_of(example: Example) -> FullScores:
            scores = judge.judge([example.path.read_bytes()], Needs(embeddings=False)).scores
            assert isinstance(scores, FullScores)
            return scores

        def ceilings_of(example: Example) -> Scores:
            # With no threshold to stay under, the gate clears every image that it can estimate.
            scores = judge.judge([example.path.read_bytes()], Needs({}, embeddings=False)).scores
            return scores.ceilings if isinstance(scores, Estimate) else {}

        scores = side_by_side("judging", scores_of, examples)
        return cls(
            examples,
            np.array([list(each.categories.values()) for each in scores]),
            np.array([list(each.topics.values()) for each in scores]),
            side_by_side("estimating", ceilings_of, examples) if pack.manifest.gate else None,
        )

    def in_a_browser(self, thresholds: Mapping[str, float]) -> np.ndarray:
        """Gives the categories' scores, with 0 for the images that the gate clears at those thresholds."""
        if self.ceilings is None:
            return self.categories
        cleared = np.array([is_cleared(each, thresholds) for each in self.ceilings])
        return np.where(cleared[:, None], 0.0, self.categories)

    def where(self, **wanted: object) -> np.ndarray:
        """Marks the rows whose examples have those attributes."""
        return np.array(
            [all(getattr(entry, name) == value for name, value in wanted.items()) for entry in self.examples]
        )

    def labelled(self, category: str) -> np.ndarray:
        return np.array([entry.labels.get(category, 0) > 0.5 for entry in self.examples])
