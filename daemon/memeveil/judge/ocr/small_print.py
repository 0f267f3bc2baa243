"""Finds text that is too small for the detector's overview, by looking closer only where some may be."""

import cv2
import numpy as np
from PIL import Image

from memeveil.judge.effort import Effort
from memeveil.judge.ocr.engine import Engine
from memeveil.judge.ocr.locating import rectangles_over
from memeveil.judge.ocr.strokes import edge_strength, rows_of
from memeveil.models.preprocess import NO_TEXT

# An overview at this scale or more misses nothing that is legible.
FULL_VIEW = 0.85
# In the detector's pixels: the rows that it may miss, and the height that a closer look gives them.
LOW_ROW, CLEAR_ROW = 9, 12
LARGEST_SCALE = 1.25
# Grey print on a flat ground, and stark print on a busy photograph.
CONTRASTS = 36, 100
SHORTEST_ROW = 4
# Patches are laid out on a grid of this many pixels.
GRID = 8


def find_small_print(image: Image.Image, scale: float, engine: Engine, effort: Effort) -> np.ndarray:
    """Gives the corners of the text that an overview at `scale` may have missed or misjudged."""
    if scale >= FULL_VIEW:
        return NO_TEXT
    rows = _low_rows(image, round(LOW_ROW / scale))
    patches = [
        (patch, float(np.clip(CLEAR_ROW / height, scale, LARGEST_SCALE)))
        for patch, height in _patches(rows, image.size)
    ]
    effort.add(pixels=sum((x1 - x0) * (y1 - y0) * closer**2 for (x0, y0, x1, y1), closer in patches))
    found = [engine.detect(image.crop(patch), closer) + patch[:2] for patch, closer in patches]
    return np.concatenate([NO_TEXT, *found])


def _low_rows(image: Image.Image, highest: int) -> np.ndarray:
    strength = edge_strength(np.asarray(image.convert("L")))
    gap = int(np.clip(highest // 2, 7, 15)) | 1
    rows = np.concatenate([rows_of(strength > contrast, gap) for contrast in CONTRASTS])
    return np.asarray(rows[(rows[:, 3] <= highest) & (rows[:, 2] >= SHORTEST_ROW * rows[:, 3])])


def _patches(rows: np.ndarray, size: tuple[int, int]) -> list[tuple[tuple[int, int, int, int], float]]:
    """Covers the rows with rectangles that do not overlap. Gives each with its rows' usual height."""
    mask = np.zeros((size[1] // GRID + 1, size[0] // GRID + 1), np.uint8)
    for x, y, width, height in rows.tolist():
        # Room for a short word at either end, which is no row by itself.
        across, down = 5 * height, height + GRID
        corners = np.array([x - across, y - down, x + width + across, y + height + down]) // GRID
        cv2.rectangle(mask, corners[:2].tolist(), corners[2:].tolist(), [1], cv2.FILLED)
    patches = []
    for left, top, right, bottom in rectangles_over(mask):
        patch = GRID * left, GRID * top, min(size[0], GRID * right), min(size[1], GRID * bottom)
        inside = ((rows[:, :2] >= patch[:2]) & (rows[:, :2] < patch[2:])).all(axis=1)
        patches.append((patch, float(np.quantile(rows[inside, 3], 0.3))))
    return patches


def merged(coarse: np.ndarray, fine: np.ndarray) -> np.ndarray:
    """Where both looks found text, keeps the closer one, unless it saw only a part."""
    low, high = coarse.min(axis=1)[:, None], coarse.max(axis=1)[:, None]
    fine_low, fine_high = fine.min(axis=1)[None], fine.max(axis=1)[None]
    shared = (np.minimum(high, fine_high) - np.maximum(low, fine_low)).clip(0)
    is_same = (shared > 0.5 * np.minimum(high - low, fine_high - fine_low)).all(axis=2)
    is_replaced = (shared[..., 0] * is_same).sum(axis=1) >= 0.8 * (high - low)[:, 0, 0]
    return np.concatenate([coarse[~is_replaced], fine[~is_same[~is_replaced].any(axis=0)]], dtype=np.float32)
