"""Orders pieces of text as a person reads them: panel by panel, then line by line."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from memeveil.judge.boxes import Box
from memeveil.judge.ocr.lines import Line

# Cosines: lines within 15 degrees run the same way, and within 2 they are level.
SAME_WAY, LEVEL = 0.966, 0.9994
# A shorter line's box tells little of its slope.
SHORTEST_SLOPED = 2.5


class Placed(NamedTuple):
    line: Line
    # As it lies once the image is turned so that the line is upright.
    box: Box


def by_direction(lines: Sequence[Line]) -> list[tuple[np.ndarray, list[Placed]]]:
    """Groups the lines that run the same way, the longest line's first. Gives each group's axes with it."""
    groups: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.squares < SHORTEST_SLOPED, -line.area)):
        least = SAME_WAY if line.squares >= SHORTEST_SLOPED else 0.7
        alike = (each for each in groups if ((each[0].direction * line.direction).sum(axis=1) > least).all())
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(line)
    placed = []
    for group in groups:
        axes = np.average([line.direction for line in group], axis=0, weights=[line.area for line in group])
        axes = np.eye(2) if (axes.diagonal() > LEVEL).all() else axes
        placed.append((axes, [Placed(line, Box.around(line.quad @ axes.T)) for line in group]))
    return placed


def in_reading_order(pieces: list[Placed]) -> list[Placed]:
    """Cuts at blank bands, then at gutters, so that captions side by side do not interleave."""
    if len(pieces) < 2:
        return pieces
    line_height = median(piece.box.height for piece in pieces)
    parts = _split(pieces, lambda box: (box.top, box.bottom), gap=0.7 * line_height)
    if len(parts) == 1:
        parts = _split(pieces, lambda box: (box.left, box.right), gap=0.3 * line_height)
    if len(parts) == 1:
        parts = rows_in(pieces)
    if len(parts) == 1:
        return parts[0]
    return [piece for part in parts for piece in in_reading_order(part)]


def rows_in(pieces: list[Placed]) -> list[list[Placed]]:
    """Sorts pieces into rows. The boxes of neighbouring rows overlap, but their middles do not."""
    rows = _split(pieces, lambda box: (box.top + 0.35 * box.height, box.bottom - 0.35 * box.height), gap=0)
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _split(
    pieces: list[Placed], span: Callable[[Box], tuple[float, float]], gap: float
) -> list[list[Placed]]:
    parts: list[list[Placed]] = []
    reach = float("-inf")
    for piece in sorted(pieces, key=lambda piece: span(piece.box)):
        start, end = span(piece.box)
        if start - reach > gap:
            parts.append([])
        parts[-1].append(piece)
        reach = max(reach, end)
    return parts
