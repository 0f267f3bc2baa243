"""Finds the pictures within a picture: the panels of a comic or collage, or a meme inside a screenshot."""

import math
from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from memeveil.judge.boxes import Box

# The image is looked at with about this area, and a strip with at least this width.
PIXELS, SHORT_SIDE = 560**2, 280
# In those pixels.
SMALLEST_PANEL = 48
# The share of a screenshot that its ground covers, at least, and how far the ground's colour may stray.
GROUND_SHARE, GROUND_LEVELS = 0.15, 6
RECTANGULAR = 0.85
# Along a seam, this share of the pixels differ more across it than just beside it, by these levels.
SEAM_SHARE, SEAM_LEVELS = 0.65, 6
# A panel that is more than this share one colour is a bubble or a card.
FLAT_SHARE = 0.6
# A row of pixels is flat within this many levels, which leaves room for JPEG.
FLAT_LEVELS = 12


def find_panels(picture: np.ndarray, text: Sequence[Box]) -> list[Box]:
    """Gives the panels that hold a picture. No seam cuts through `text`. All are in shares of the sides."""
    sides = picture.shape[:2]
    scale = min(1, max(math.sqrt(PIXELS / math.prod(sides)), SHORT_SIDE / min(sides)))
    height, width = (max(1, round(side * scale)) for side in sides)
    pixels = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    lettering = np.array([box.scaled(width, height) for box in text]).reshape(-1, 4)
    areas = _on_flat_ground(pixels) or [Box(0, 0, width, height)]
    panels = (panel for area in areas for panel in _cut_at_seams(pixels, area, lettering))
    return [
        panel.scaled(1 / width, 1 / height)
        for panel in panels
        if _commonest_colour(_inside(pixels, panel))[1] < FLAT_SHARE
    ]


def has_edge_within(pixels: np.ndarray, strip: Box) -> bool:
    """Whether a straight edge between flat colours, such as a bubble's, runs across the strip."""
    inside = _inside(pixels, strip)[:, ::4]
    if min(inside.shape[:2]) < 3:
        return False
    darkest, colours, lightest = np.quantile(inside, [0.1, 0.5, 0.9], axis=1, method="nearest").astype(int)
    flat = np.flatnonzero((lightest - darkest).max(axis=1) <= FLAT_LEVELS)
    steps = np.abs(np.diff(colours[flat], axis=0)).max(axis=1, initial=0)
    return bool(((steps > GROUND_LEVELS) & (np.diff(flat) <= 2)).any())


def _inside(pixels: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = box.rounded()
    return pixels[top:bottom, left:right]


def _commonest_colour(pixels: np.ndarray) -> tuple[np.ndarray, float]:
    """Gives it with the share of the pixels that have it."""
    sample = pixels[::3, ::3].reshape(-1, 3)
    codes = (sample >> 3) @ np.array([1024, 32, 1])
    has_it = codes == np.bincount(codes).argmax()
    return np.median(sample[has_it], axis=0), float(has_it.mean())


def _on_flat_ground(pixels: np.ndarray) -> list[Box]:
    ground, share = _commonest_colour(pixels)
    if share < GROUND_SHARE:
        return []
    is_other = (cv2.inRange(pixels, ground - GROUND_LEVELS, ground + GROUND_LEVELS) == 0).view(np.uint8)
    # Opening takes away text and rules, and what lies inside an outline counts as covered.
    solid = cv2.morphologyEx(is_other, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [
        Box(x, y, x + width, y + height)
        for outline in outlines
        for x, y, width, height in [cv2.boundingRect(outline)]
        if min(width, height) >= SMALLEST_PANEL and cv2.contourArea(outline) >= RECTANGULAR * width * height
    ]


def _cut_at_seams(pixels: np.ndarray, area: Box, lettering: np.ndarray) -> list[Box]:
    pending, panels = [area], []
    while pending:
        left, top, right, bottom = box = pending.pop()
        inside = _inside(pixels, box)
        near = lettering[((lettering[:, :2] < box[2:]) & (lettering[:, 2:] > box[:2])).all(axis=1)]
        if rows := _seams(inside, near[:, [1, 3]] - top):
            pending += [Box(left, top + start, right, top + end) for start, end in rows]
        elif columns := _seams(inside.swapaxes(0, 1), near[:, [0, 2]] - left):
            pending += [Box(left + start, top, left + end, bottom) for start, end in columns]
        else:
            panels.append(box)
    return panels


def _seams(pixels: np.ndarray, lettering: np.ndarray) -> list[tuple[int, int]]:
    """Gives the spans of rows between straight edges that run right across, and through no text."""
    if len(pixels) < 2 * SMALLEST_PANEL:
        return []
    pixels = np.ascontiguousarray(pixels)
    step = reduce(np.maximum, cv2.split(cv2.absdiff(pixels[2:], pixels[:-2])))
    beside = np.maximum(step[:-4], step[4:])
    sharp = (cv2.subtract(step[2:-2], beside) > SEAM_LEVELS).mean(axis=1)
    margins = np.minimum(0.25 * (lettering[:, 1] - lettering[:, 0]), 6)
    cuts = [0]
    for row in (np.flatnonzero(sharp > SEAM_SHARE) + 3).tolist():
        crosses = ((lettering[:, 0] + margins < row) & (row < lettering[:, 1] - margins)).any()
        if not crosses and min(row - cuts[-1], len(pixels) - row) >= SMALLEST_PANEL:
            cuts.append(row)
    return list(zip(cuts, [*cuts[1:], len(pixels)], strict=True)) if len(cuts) > 1 else []
