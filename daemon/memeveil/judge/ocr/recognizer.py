"""Reads straightened lines of text with RapidOCR's recogniser, or with its quick form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from memeveil.judge.ocr.ctc import Columns, decode_words
from memeveil.judge.ocr.engine import Recognition
from memeveil.judge.ocr.rapid_parts import as_input
from memeveil.models.session import Session

# In pixels: the height that the recogniser was trained at, and the width of one of its columns.
LINE_HEIGHT, COLUMN = 48, 8
WIDEST_LINE = 3200
# What a graphics card pads an image's lines to: their number, and their width.
SHAPES = [
    (lines, 3, LINE_HEIGHT, width)
    for lines, width in [(8, 320), (32, 320), (8, 640), (16, 640), (8, 1280), (3, WIDEST_LINE)]
]


@dataclass(frozen=True)
class LineScaling:
    # A line is read at this share of its width.
    squeeze: float
    height: int = LINE_HEIGHT
    # The share of a line's height that is read. The detector's boxes have wide margins.
    middle: float = 1.0

    def width_of(self, line: Image.Image) -> int:
        return int(np.clip(round(self.squeeze * line.width * LINE_HEIGHT / line.height), COLUMN, WIDEST_LINE))

    def batch_of(self, lines: Sequence[Image.Image]) -> np.ndarray:
        widths = [*map(self.width_of, lines)]
        batch = np.zeros((len(lines), 3, self.height, max(widths) + -max(widths) % COLUMN), np.float32)
        for row, line, width in zip(batch, lines, widths, strict=True):
            cut = line.height * (1 - self.middle) / 2
            box = 0, cut, line.width, line.height - cut
            row[..., :width] = as_input(
                np.asarray(line.resize((width, self.height), Image.Resampling.BILINEAR, box))
            )
        return batch


@dataclass(frozen=True)
class Recognizer:
    # Its outputs are the fields of `Columns`.
    session: Session
    alphabet: Sequence[str]
    scaling: LineScaling

    def recognize(self, lines: Sequence[Image.Image]) -> list[Recognition]:
        outputs = self.session.run({"x": self.scaling.batch_of(lines)})
        lengths = [self.scaling.width_of(line) / COLUMN for line in lines]
        return [
            decode_words(
                Columns(*(outputs[name][row, : int(np.ceil(length))] for name in Columns._fields)),
                self.alphabet,
                length,
            )
            for row, length in enumerate(lengths)
        ]
