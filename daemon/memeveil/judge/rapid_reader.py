"""Reads captions with RapidOCR's models, on our own sessions.

Against RapidOCR's own pipeline this skips the angle classifier, detects at a small size, and recognises
each line at its real width.
"""

import math
import sys
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from memeveil.judge.rapid_parts import CTCLabelDecode, DBPostProcess, get_rotate_crop_image
from memeveil.models.manifest import RapidOcr
from memeveil.models.model import LARGEST_BATCH, Model
from memeveil.models.sources import fetch

STRIDE = 32
TILE = 40 * STRIDE
TILE_MARGIN = 3 * STRIDE
# Under three grey levels.
BLANK = 0.02
LINE_HEIGHT = 48
WIDEST_LINE = 3200
# Only lines of one width can share a batch.
BATCHED_WIDTH_STEP = 160
LEAST_CONFIDENCE = 0.6


class RapidReader:
    def __init__(self, spec: RapidOcr, pack_folder: Path, threads: int = 0) -> None:
        self._side, self._squeeze = spec.detect_side, spec.squeeze
        self._detector = Model(fetch(spec.detector, pack_folder), threads)
        # On the processor it takes every core, so a second run beside it would only take memory.
        self._detecting = threading.Semaphore(
            1 if self._detector.provider == "CPU" and threads != 1 else LARGEST_BATCH
        )
        # Lines are read side by side, each on one core.
        self._recognizer = Model(fetch(spec.recognizer, pack_folder), threads=1)
        self._width_step = STRIDE if self._recognizer.provider == "CPU" else BATCHED_WIDTH_STEP
        self._find_boxes = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
        # Past its own limit it drops the rest without a word, so noise could crowd a caption out.
        self._find_boxes.max_candidates = sys.maxsize
        alphabet = self._recognizer.metadata["character"]
        self._decode = CTCLabelDecode(character=alphabet.splitlines())

    def find(self, image: Image.Image) -> np.ndarray:
        tensor = _as_input(image.resize(self._detection_size(image)))
        with self._detecting:
            likelihood = self._detect(tensor)
        quads, _ = self._find_boxes(likelihood, (image.height, image.width))
        return np.array(quads, np.float32).reshape(-1, 4, 2)

    def spell(self, pixels: np.ndarray, quad: np.ndarray) -> str:
        return self._recognize(Image.fromarray(get_rotate_crop_image(pixels, quad)))

    def _detection_size(self, image: Image.Image) -> tuple[int, int]:
        """About the area of the detector's square. Long strips keep their width, and stickers grow."""
        long, short = max(image.size), min(image.size)
        scale = 1.25 * self._side / short if long > 2 * short else self._side / math.sqrt(long * short)
        scale = max(min(scale, 1), 0.6 * self._side / long)
        width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in image.size)
        return width, height

    def _detect(self, tensor: np.ndarray) -> np.ndarray:
        """A long image goes through in overlapping tiles, whose maps are joined before boxes are found."""
        axis = 2 if tensor.shape[2] >= tensor.shape[3] else 3
        length = tensor.shape[axis]
        maps = []
        for start in range(0, length, TILE):
            first, end = max(0, start - TILE_MARGIN), min(length, start + TILE)
            tile = tensor.take(range(first, min(length, end + TILE_MARGIN)), axis)
            # In a blank tile the detector sees thousands of specks.
            is_blank = np.ptp(tile, axis=(2, 3)).max() < BLANK
            found = np.zeros_like(tile[:, :1]) if is_blank else self._detector.run({"x": tile})
            maps.append(found.take(range(start - first, end - first), axis))
        return np.concatenate(maps, axis)

    def _recognize(self, line: Image.Image) -> str:
        width = int(np.clip(round(self._squeeze * line.width * LINE_HEIGHT / line.height), 8, WIDEST_LINE))
        tensor = _as_input(line.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR))
        # A few widths, not hundreds, let ONNX Runtime reuse the kernels that it has chosen.
        tensor = np.pad(tensor, [(0, 0), (0, 0), (0, 0), (0, -width % self._width_step)])
        [(text, confidence)], _ = self._decode(self._recognizer.run({"x": tensor}))
        return text.strip() if confidence >= LEAST_CONFIDENCE else ""


def _as_input(image: Image.Image) -> np.ndarray:
    blue_first = np.asarray(image, np.float32)[:, :, ::-1]
    return np.ascontiguousarray(blue_first.transpose(2, 0, 1)[None]) / 127.5 - 1
