"""Orders pieces of text as a person reads them: panel by panel, then line by line."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class TextBox(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float


def caption_of(boxes: list[TextBox]) -> str:
    return " ".join(box.text for box in boxes)


def in_reading_order(boxes: list[TextBox]) -> list[TextBox]:
    """Cuts at blank bands, then at gutters, so that captions side by side do not interleave."""
    if len(boxes) < 2:
        return boxes
    line_height = median(box.bottom - box.top for box in boxes)
    parts = _split(boxes, lambda box: (box.top, box.bottom), gap=0.7 * line_height)
    if len(parts) == 1:
        parts = _split(boxes, lambda box: (box.left, box.right), gap=0.3 * line_height)
    if len(parts) == 1:
        # The boxes of neighbouring lines overlap, but their middles do not.
        parts = _split(boxes, _middle_band, gap=0)
    if len(parts) == 1:
        return sorted(boxes, key=lambda box: box.left)
    return [box for part in parts for box in in_reading_order(part)]


def _middle_band(box: TextBox) -> tuple[float, float]:
    margin = 0.35 * (box.bottom - box.top)
    return box.top + margin, box.bottom - margin


def _split(
    boxes: list[TextBox], span: Callable[[TextBox], tuple[float, float]], gap: float
) -> list[list[TextBox]]:
    parts: list[list[TextBox]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=span):
        start, end = span(box)
        if start - reach > gap:
            parts.append([])
        parts[-1].append(box)
        reach = max(reach, end)
    return parts
