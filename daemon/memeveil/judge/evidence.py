"""What the judge finds. It holds for many settings, so it is what the cache keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from memeveil.judge.likeness import Likeness
from memeveil.judge.topics import Topic


@dataclass(frozen=True)
class Evidence:
    # For an animation, each category's highest score in any frame, and every frame's caption.
    scores: dict[str, float]
    caption: str
    likeness: Likeness
    # Unit vectors, a row for each frame, by the name of the stage that made them.
    embeddings: dict[str, np.ndarray]
    # A JPEG of the frame with the highest score.
    thumbnail: bytes
    # For each of the pack's questions on tone, the likeliest answer. It decides nothing.
    tone: dict[str, str] = field(default_factory=dict)
    # If the gate cleared it, the highest that each score could be. It then has no embeddings.
    ceilings: dict[str, float] | None = None
    # How long each step took.
    seconds: dict[str, float] = field(default_factory=dict, compare=False)

    def is_enough_for(self, thresholds: Mapping[str, float] | None) -> bool:
        """None asks for evidence with no shortcut in it."""
        return self.ceilings is None or (thresholds is not None and is_cleared(self.ceilings, thresholds))


def is_cleared(ceilings: Mapping[str, float], thresholds: Mapping[str, float]) -> bool:
    return all(ceilings[name] < threshold for name, threshold in thresholds.items())


@dataclass(frozen=True)
class Reasons:
    caption: str
    words: list[str]
    regions: list[tuple[float, float, float, float]]


class Judging(Protocol):
    """What the worker runs. `files` are the whole image files of one request."""

    provider: str
    # How many calls it takes side by side, each in a thread.
    at_once: int

    def judge(self, files: list[bytes], thresholds: Mapping[str, float] | None) -> Evidence: ...

    def explain(self, files: list[bytes], category: str) -> Reasons: ...

    def topic(self, words: str) -> Topic: ...
