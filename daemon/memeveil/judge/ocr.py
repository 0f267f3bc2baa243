"""Finds text and reads it, with the engine that a pack names."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.reading_order import TextBox, caption_of, in_reading_order
from memeveil.models.manifest import Ocr, RapidOcr

Spread = Callable[[Callable[[np.ndarray], str], Iterable[np.ndarray]], Iterable[str]]


class Engine(Protocol):
    def find(self, image: Image.Image) -> np.ndarray:
        """Four corners for each piece of text, clockwise from its top left."""

    def spell(self, pixels: np.ndarray, quad: np.ndarray) -> str: ...


class Reader:
    def __init__(self, spec: Ocr, pack_folder: Path, threads: int = 0) -> None:
        # Both are slow to import, which can pass while other models load.
        if isinstance(spec, RapidOcr):
            from memeveil.judge.rapid_reader import RapidReader

            self._engine: Engine = RapidReader(spec, pack_folder, threads)
        else:
            from memeveil.judge.easy_reader import EasyReader

            self._engine = EasyReader(spec)

    def find(self, image: Image.Image) -> np.ndarray:
        """The corners of each piece of text, as shares of the image's width and height."""
        quads = self._engine.find(image)
        if len(quads) > limits.MAX_TEXT_BOXES:
            raise Unjudgeable("too_large", f"it has more than {limits.MAX_TEXT_BOXES} pieces of text")
        return np.asarray(quads / image.size)

    def read(self, image: Image.Image, regions: np.ndarray, spread: Spread = map) -> str:
        quads = (regions * image.size).round().astype(np.float32)
        texts = spread(partial(self._engine.spell, np.asarray(image)), quads)
        boxes = [
            TextBox(text, *quad.min(axis=0).tolist(), *quad.max(axis=0).tolist())
            for text, quad in zip(texts, quads, strict=True)
            if text
        ]
        if len(caption := caption_of(in_reading_order(boxes))) > limits.MAX_CAPTION:
            raise Unjudgeable("too_large", f"its text is past the limit of {limits.MAX_CAPTION:,} characters")
        return caption
