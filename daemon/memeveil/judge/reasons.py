"""Finds what drove a score by occlusion: hide one part at a time, and see how far the score falls."""

import math
from collections.abc import Callable
from typing import TypeVar

from PIL import Image

MOST_PHRASES = 32
GRID = 3
# A part counts if hiding it lowers the score's log-odds by this much.
TELLING_FALL = 0.25

Part = TypeVar("Part")


def telling_words(caption: str, score: Callable[[str], float]) -> list[str]:
    """A long caption is tried in phrases, which bounds the time."""
    words = caption.split()
    step = max(1, math.ceil(len(words) / MOST_PHRASES))
    without = [
        (" ".join(words[start : start + step]), score(" ".join(words[:start] + words[start + step :])))
        for start in range(0, len(words), step)
    ]
    return list(dict.fromkeys(_most_telling(score(caption), without, most=5)))


def telling_regions(
    image: Image.Image, score: Callable[[Image.Image], float]
) -> list[tuple[float, float, float, float]]:
    without = []
    for row in range(GRID):
        for column in range(GRID):
            region = (column / GRID, row / GRID, (column + 1) / GRID, (row + 1) / GRID)
            left, top, right, bottom = (round(a * b) for a, b in zip(region, image.size * 2, strict=True))
            covered = image.copy()
            covered.paste("grey", (left, top, right, bottom))
            without.append((region, score(covered)))
    return _most_telling(score(image), without, most=3)


def _most_telling(whole: float, without: list[tuple[Part, float]], most: int) -> list[Part]:
    ranked = sorted(without, key=lambda pair: pair[1])[:most]
    return [part for part, score in ranked if _log_odds(whole) - _log_odds(score) >= TELLING_FALL]


def _log_odds(score: float) -> float:
    return math.log((score + 1e-9) / (1 - score + 1e-9))
