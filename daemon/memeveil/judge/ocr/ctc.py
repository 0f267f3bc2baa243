"""Greedy CTC decoding of a recogniser's chances, which also recovers the spaces that it would lose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memeveil.judge.ocr.engine import Recognition

BLANK = 0
# In tight lettering a space is seldom a column's best guess, but it keeps a small chance there.
LEAST_CHANCE_OF_A_SPACE = 0.01
# But not between letters that are closer than this share of the usual step.
NARROWEST_SPACE = 0.8
FIRST_CJK = "\u2e80"


class Columns(NamedTuple):
    """What the recogniser makes of each column of a line. Its classes: the blank, letters, the space."""

    best: np.ndarray
    chance_of_best: np.ndarray
    chance_of_space: np.ndarray


def decode_words(line: Columns, alphabet: Sequence[str], length: float) -> Recognition:
    """Reads a line, of whose columns `length` are not padding."""
    best, space = line.best, len(alphabet) + 1
    is_letter = (best != BLANK) & (best != space)
    columns = np.flatnonzero(is_letter & (best != np.append(BLANK, best[:-1]))).tolist()
    if not columns:
        return Recognition([], 0.0)
    letters = [alphabet[index - 1] for index in best[columns]]
    starts, step = [0], (columns[-1] - columns[0]) / max(1, len(columns) - 1)
    for at in range(1, len(columns)):
        between = slice(columns[at - 1] + 1, columns[at])
        chance = line.chance_of_space[between].max(initial=0)
        if space in best[between] or (
            chance > LEAST_CHANCE_OF_A_SPACE
            and columns[at] - columns[at - 1] >= NARROWEST_SPACE * step
            and _may_part(*letters[at - 1 : at + 1])
        ):
            starts.append(at)
    half_a_letter = length / len(letters) / 2
    words = [
        (
            "".join(letters[start:end]),
            max(0.0, (columns[start] + 0.5 - half_a_letter) / length),
            min(1.0, (columns[end - 1] + 0.5 + half_a_letter) / length),
        )
        for start, end in zip(starts, [*starts[1:], len(letters)], strict=True)
    ]
    return Recognition(words, float(line.chance_of_best[columns].mean()))


def _may_part(before: str, after: str) -> bool:
    """Whether a doubtful space is likely there: not beside an apostrophe, say, or inside Chinese."""
    return (before.isalnum() or before in ",!?") and after.isalnum() and min(before, after) < FIRST_CJK
