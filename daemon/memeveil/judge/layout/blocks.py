"""Joins lines into blocks, such as a bubble or a paragraph, and a macro's two blocks into one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from memeveil.judge.boxes import Box
from memeveil.judge.layout.reading_order import Placed, rows_in
from memeveil.judge.ocr.lines import Line

# In the height of the lower of two lines: the widest gaps within a block, down and across.
LEADING, WORD_GAP = 0.5, 1.2
# The most that the heights of two lines in one block differ by, as a ratio.
SAME_SIZE = 1.8
# In shares of the panel: how far off its middle a macro's text may be, and how far apart top and bottom are.
OFF_CENTRE, APART = 0.1, 0.2


@dataclass(frozen=True, eq=False)
class Block:
    rows: list[list[Placed]]

    @cached_property
    def box(self) -> Box:
        return Box.enclosing(piece.box for row in self.rows for piece in row)

    @cached_property
    def line_height(self) -> float:
        return median(piece.line.height for row in self.rows for piece in row)


def blocks_of(pieces: list[Placed], is_ruled_off: Callable[[Line, Line], bool]) -> list[Block]:
    """Gives them from the top down. `is_ruled_off` tells whether an edge runs between two lines."""
    left, top, right, bottom = np.array([piece.box for piece in pieces], np.float32).T
    heights = np.array([piece.line.height for piece in pieces], np.float32)
    lower, higher = np.minimum.outer(heights, heights), np.maximum.outer(heights, heights)
    across = np.maximum.outer(left, left) - np.minimum.outer(right, right)
    down = np.maximum.outer(top, top) - np.minimum.outer(bottom, bottom)
    is_stacked = (across < 0) & (down < LEADING * lower)
    is_beside = (down < -0.5 * lower) & (across < WORD_GAP * lower)
    touches = (is_stacked | is_beside) & (higher < SAME_SIZE * lower)
    for upper, under in zip(*np.nonzero(touches & ~is_beside & np.less.outer(top, top)), strict=True):
        touches[upper, under] = touches[under, upper] = not is_ruled_off(
            pieces[upper].line, pieces[under].line
        )
    blocks, is_free = [], np.ones(len(pieces), bool)
    for first in np.argsort(top).tolist():
        members = [first] if is_free[first] else []
        is_free[first] = False
        for member in members:  # It grows as it is walked.
            members += (joined := np.flatnonzero(touches[member] & is_free)).tolist()
            is_free[joined] = False
        if members:
            blocks.append(Block(rows_in([pieces[member] for member in members])))
    return blocks


def macro_in(blocks: list[Block], panel: Box, signs: int = 1) -> tuple[Block, Block] | None:
    """Finds an image macro's top and bottom text: a joke's two halves, which mislead when taken apart.

    Beside them there may be so many `signs` in the picture. More large text is a list, or a chat.
    """
    # A sun or a wheel may be read as a huge letter.
    blocks = [
        block for block in blocks if sum(len(piece.line.text) for row in block.rows for piece in row) > 1
    ]
    tallest = max((block.line_height for block in blocks), default=0)
    large = [block for block in blocks if SAME_SIZE * block.line_height > tallest]
    centred = [
        block for block in large if abs(block.box.centre[0] - panel.centre[0]) < OFF_CENTRE * panel.width
    ]
    if len(centred) < 2 or len(large) > 2 + signs:
        return None
    top, bottom = centred[0], centred[-1]
    is_apart = bottom.box.top - top.box.bottom > APART * panel.height
    return (top, bottom) if is_apart and top.box.top < panel.centre[1] < bottom.box.bottom else None
