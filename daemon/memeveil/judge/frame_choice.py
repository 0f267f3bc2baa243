"""Picks the few frames of a clip that stand for all of it: by its picture, and by its lettering."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from PIL import Image

from memeveil.judge.ocr.strokes import edge_strength, rows_of

MOST_KEY_FRAMES = 6
MOST_TEXT_FRAMES = 48
SKETCH_SIZE = (64, 64)
# Frames whose sketches differ by less than this, as a root mean square of grey levels, count as one.
SAME_FRAME = 2.5
LETTERING_PIXELS = 360**2
# In grey levels. An edge has come or gone only if it crosses both, so that noise does not count.
STARK, FAINT = 90, 45
# This many pixels of new edges are a new letter.
NEW_LETTERING = 20
# A frame that is shown for this many milliseconds can be read by itself.
LEGIBLE_MS = 150


class Clip(Protocol):
    """An animation or a video."""

    size: tuple[int, int]

    def samples(self) -> Iterator[tuple[int, Image.Image, float]]:
        """Plays it, giving frames' numbers, the frames, and the milliseconds that each stands for."""

    def frames(self, indices: Collection[int]) -> Iterator[Image.Image]:
        """Gives those frames in their order. Each is valid only until the next."""


@dataclass(frozen=True)
class _Lettering:
    """What may be text in a frame, as packed bits."""

    index: int
    strokes: np.ndarray
    # Wherever the frame has even a faint edge.
    edges: np.ndarray

    def not_in(self, other: "_Lettering | None") -> int:
        return int(np.bitwise_count(self.strokes & ~other.edges if other else self.strokes).sum())


def chosen_frames(clip: Clip) -> Iterator[tuple[Image.Image, bool]]:
    """Gives frames in their order, each with whether it is a key frame. The others are only read."""
    scale = min(1, math.sqrt(LETTERING_PIXELS / math.prod(clip.size)))
    size = max(1, round(clip.size[0] * scale)), max(1, round(clip.size[1] * scale))
    sketches, spells, before = {}, list[_Lettering](), None
    for index, frame, milliseconds in clip.samples():
        grey = _small_and_grey(frame, size)
        sketches[index] = cv2.resize(grey, SKETCH_SIZE, interpolation=cv2.INTER_AREA).ravel()
        strength = edge_strength(grey)
        now = _lettering(index, strength, strength if milliseconds >= LEGIBLE_MS else before)
        if not spells or max(now.not_in(spells[-1]), spells[-1].not_in(now)) >= NEW_LETTERING:
            spells.append(now)
        before = strength

    indices, pictures = list(sketches), np.array(list(sketches.values()), np.float32)
    taken = _farthest_first(
        0, lambda at: np.sqrt(((pictures - pictures[at]) ** 2).mean(axis=1)), SAME_FRAME, MOST_KEY_FRAMES
    )
    keys = {indices[at] for at in taken}
    chosen = keys | set(_text_frames(spells))
    for index, frame in zip(sorted(chosen), clip.frames(chosen), strict=True):
        yield frame, index in keys


def _text_frames(spells: list[_Lettering]) -> list[int]:
    """Takes a frame from each spell of lettering or, of too many, from the least alike."""
    lettered = [each for each in spells if each.not_in(None) >= NEW_LETTERING]
    if len(lettered) > MOST_TEXT_FRAMES:
        fullest = int(np.argmax([each.not_in(None) for each in lettered]))
        taken = _farthest_first(
            fullest,
            lambda at: np.array([each.not_in(lettered[at]) for each in lettered]),
            NEW_LETTERING,
            MOST_TEXT_FRAMES,
        )
        lettered = [lettered[at] for at in taken]
    return [each.index for each in lettered]


def _farthest_first(
    first: int, distances_to: Callable[[int], np.ndarray], least: float, most: int
) -> list[int]:
    """Takes `first`, then again and again the one that is least like those taken."""
    taken, distances = [first], distances_to(first)
    while len(taken) < most and distances.max() >= least:
        taken.append(int(distances.argmax()))
        distances = np.minimum(distances, distances_to(taken[-1]))
    return taken


def _lettering(index: int, strength: np.ndarray, before: np.ndarray | None) -> _Lettering:
    """Takes stark edges for lettering if they form a long row, or a short one that stands still."""
    stark = strength > STARK
    still = stark if before is None else stark & (before > STARK)
    strokes = np.zeros_like(stark)
    for edges, shortest in ((stark, 5), (still, 0.7)):
        for x, y, width, height in rows_of(edges, gap=11).tolist():
            if width >= shortest * height:
                strokes[y : y + height, x : x + width] |= edges[y : y + height, x : x + width]
    return _Lettering(index, np.packbits(strokes), np.packbits(strength > FAINT))


def _small_and_grey(frame: Image.Image, size: tuple[int, int]) -> np.ndarray:
    if frame.mode == "RGB":
        return cv2.resize(np.asarray(frame.convert("L")), size, interpolation=cv2.INTER_AREA)
    small = frame.convert("RGBA").resize(size, Image.Resampling.BOX)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", size, "grey"), small).convert("L"))
