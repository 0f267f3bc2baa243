"""Recognises near copies: the same meme, resized, recompressed or padded.

A likeness depends on no model, so one stored with a correction outlives the pack that it was made under.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from PIL import Image

SKETCH = 48
COARSE = 6
# Under this many pixels on the longer side, captions are often misread or missed.
THUMBNAIL_SIDE = 260
# In grey levels: the mean difference between two sketches, and the largest in any one spot.
SAME_PICTURE = 12
SAME_SPOT = 14
SPOT = 3
LOOK_ALIKE = str.maketrans("0ql1|5286v", "ooiiiszbgu")

Key = TypeVar("Key")


@dataclass(frozen=True)
class Likeness:
    width: int
    height: int
    sketch: bytes
    caption: str

    @classmethod
    def of(cls, image: Image.Image, caption: str) -> "Likeness":
        content = _without_margins(image.convert("L"))
        return cls(
            *content.size, content.resize((SKETCH, SKETCH), Image.Resampling.HAMMING).tobytes(), caption
        )

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def is_thumbnail(self) -> bool:
        return max(self.width, self.height) < THUMBNAIL_SIDE

    @cached_property
    def coarse_sketch(self) -> bytes:
        """A sketch small enough to compare with thousands of others at once."""
        return Image.frombytes("L", (SKETCH, SKETCH), self.sketch).reduce(SKETCH // COARSE).tobytes()

    def is_copy_of(self, original: "Likeness") -> bool:
        if abs(np.log(self.width * original.height / (self.height * original.width))) > 0.1:
            return False
        difference = (_levels(self.sketch) - _levels(original.sketch)).reshape(SKETCH, SKETCH)
        if np.abs(difference).mean() > SAME_PICTURE:
            return False
        if self.caption and same_caption(self.caption, original.caption):
            return True
        if (self.caption or original.caption) and not (self.is_thumbnail and self.area < original.area):
            return False
        # With no caption to trust, the pixels must agree in every spot, where the words are too.
        spots = np.abs(difference).reshape(SKETCH // SPOT, SPOT, SKETCH // SPOT, SPOT).mean(axis=(1, 3))
        return bool(spots.max() <= SAME_SPOT)


class LikenessIndex(Generic[Key]):
    """Finds, among thousands of likenesses, the few that are worth a closer look."""

    def __init__(self) -> None:
        self._keys: list[Key] = []
        self._levels = bytearray()

    def add(self, key: Key, likeness: Likeness) -> None:
        self._keys.append(key)
        self._levels += likeness.coarse_sketch

    def remove(self, key: Key) -> None:
        at = self._keys.index(key)
        del self._keys[at], self._levels[at * COARSE**2 : (at + 1) * COARSE**2]

    def alike(self, likeness: Likeness) -> list[Key]:
        """Lists the keys whose coarse sketches are near, in the order in which they were added."""
        differences = _levels(bytes(self._levels)).reshape(len(self._keys), COARSE**2) - _levels(
            likeness.coarse_sketch
        )
        return [
            self._keys[at]
            for at in np.flatnonzero(np.abs(differences).sum(axis=1) <= SAME_PICTURE * COARSE**2)
        ]


def same_caption(first: str, second: str) -> bool:
    """Compares captions, allowing only for what OCR gets wrong. Any other letter can make another word."""
    return _as_it_looks(first) == _as_it_looks(second)


def _as_it_looks(caption: str) -> str:
    # A round shape in the picture may be read as a lone O.
    words = (word for word in caption.lower().translate(LOOK_ALIKE).split() if word != "o")
    return re.sub(r"[\W_]", "", "".join(words)).replace("rn", "m")


def _levels(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8).astype(np.int16)


def _without_margins(grey: Image.Image) -> Image.Image:
    """Cuts off bars of one colour, in pairs only: a single flat band is more likely sky than padding."""
    for _ in range(2):
        levels = np.asarray(grey)
        top, bottom = _content_span(levels)
        left, right = _content_span(levels[top:bottom].T)
        grey = grey.crop((left, top, right, bottom))
    return grey


def _content_span(levels: np.ndarray) -> tuple[int, int]:
    ground = int(np.median(levels[0]))
    busy = np.flatnonzero((levels.max(axis=1) > ground + 20) | (levels.min(axis=1) < ground - 20))
    if len(busy) and busy[0] > 0 and busy[-1] < len(levels) - 1:
        return int(busy[0]), int(busy[-1]) + 1
    return 0, len(levels)
