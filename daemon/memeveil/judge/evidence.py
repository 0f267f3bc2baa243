"""What the judge finds. It holds for any settings, so it is what the cache keeps."""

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


@dataclass(frozen=True)
class Reasons:
    caption: str
    words: list[str]
    regions: list[tuple[float, float, float, float]]


class Judging(Protocol):
    """What the worker runs. `files` are the whole image files of one request."""

    provider: str

    def judge(self, files: list[bytes]) -> Evidence: ...

    def explain(self, files: list[bytes], category: str) -> Reasons: ...

    def topic(self, words: str) -> Topic: ...
