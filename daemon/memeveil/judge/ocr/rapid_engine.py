"""RapidOCR's models, on our own sessions.

Against RapidOCR's own pipeline this skips the angle classifier, detects at a small size, and recognises
each line at its real width.
"""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from memeveil.judge.ocr.ctc import decode_words
from memeveil.judge.ocr.engine import Recognition
from memeveil.judge.ocr.rapid_parts import DBPostProcess
from memeveil.models.executor import output_of
from memeveil.models.manifest import RapidOcr
from memeveil.models.session import LARGEST_BATCH, OnnxSession
from memeveil.models.sources import fetch

STRIDE = 32
LONGEST_TILE = 26 * STRIDE
TILE_MARGIN = 2 * STRIDE
# In grey levels.
BLANK = 3
LINE_HEIGHT = 48
WIDEST_LINE = 3200
# Only lines of one width can share a batch.
BATCHED_WIDTH_STEP = 160


class RapidEngine:
    def __init__(self, spec: RapidOcr, pack_folder: Path, threads: int = 0) -> None:
        self._side, self._squeeze = spec.detect_side, spec.squeeze
        self._detector = OnnxSession(fetch(spec.detector, pack_folder), threads)
        # On the processor it takes every core, so a second run beside it would only take memory. Tiles
        # queue here one by one, so those of a long image let another image's in between.
        self._detecting = ThreadPoolExecutor(
            1 if self._detector.provider == "CPU" and threads != 1 else LARGEST_BATCH
        )
        # Lines are read side by side, each on one core.
        self._recognizer = OnnxSession(fetch(spec.recognizer, pack_folder), threads=1)
        self._width_step = STRIDE if self._recognizer.provider == "CPU" else BATCHED_WIDTH_STEP
        self._find_boxes = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
        # Past its own limit it drops the rest without a word, so noise could crowd a caption out.
        self._find_boxes.max_candidates = sys.maxsize
        self._alphabet = self._recognizer.metadata["character"].splitlines()

    def overview_scale(self, size: tuple[int, int]) -> float:
        """Aims at the area of the detector's square. Long strips keep their width, and stickers grow."""
        long, short = max(size), min(size)
        scale = 1.25 * self._side / short if long > 2 * short else self._side / math.sqrt(long * short)
        return max(min(scale, 1), 0.6 * self._side / long)

    def detect(self, image: Image.Image, scale: float) -> np.ndarray:
        """A large image goes through in overlapping tiles, whose maps are joined before boxes are found."""
        width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in image.size)
        pixels = np.asarray(image.resize((width, height)))
        likelihood = np.zeros((1, 1, height, width), np.float32)
        for rows, rows_seen, rows_kept in _tiles(height):
            for columns, columns_seen, columns_kept in _tiles(width):
                tile = pixels[rows_seen, columns_seen]
                # In a blank tile the detector sees thousands of specks.
                if any(np.ptp(tile[..., channel]) >= BLANK for channel in range(3)):
                    found = self._detecting.submit(self._detector.run, {"x": _as_input(tile)}).result()
                    likelihood[..., rows, columns] = output_of(found)[..., rows_kept, columns_kept]
        quads, _ = self._find_boxes(likelihood, (image.height, image.width))
        return np.array(quads, np.float32).reshape(-1, 4, 2)

    def recognize(self, line: Image.Image) -> Recognition:
        width = int(np.clip(round(self._squeeze * line.width * LINE_HEIGHT / line.height), 8, WIDEST_LINE))
        tensor = _as_input(np.asarray(line.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR)))
        # A few widths, not hundreds, let ONNX Runtime reuse the kernels that it has chosen.
        tensor = np.pad(tensor, [(0, 0), (0, 0), (0, 0), (0, -width % self._width_step)])
        [chances] = output_of(self._recognizer.run({"x": tensor}))
        return decode_words(chances, self._alphabet, len(chances) * width / tensor.shape[3])


def _tiles(length: int) -> list[tuple[slice, slice, slice]]:
    """Cuts a side evenly. Gives each tile's own span, that with margins, and its own within the latter."""
    step = STRIDE * math.ceil(length / math.ceil(length / LONGEST_TILE) / STRIDE)
    spans = [
        (start, min(length, start + step), max(0, start - TILE_MARGIN)) for start in range(0, length, step)
    ]
    return [
        (slice(start, end), slice(first, end + TILE_MARGIN), slice(start - first, end - first))
        for start, end, first in spans
    ]


def _as_input(pixels: np.ndarray) -> np.ndarray:
    blue_first = pixels[:, :, ::-1].transpose(2, 0, 1)[None]
    return np.ascontiguousarray(blue_first, np.float32) / 127.5 - 1
