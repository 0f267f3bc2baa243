"""Greedy CTC decoding of a recogniser's chances, which also recovers the spaces that it would lose."""

from collections.abc import Sequence

import numpy as np

from memeveil.judge.ocr.engine import Recognition

BLANK = 0
# In tight lettering a space is seldom a column's best guess, but it keeps a small chance there.
LEAST_CHANCE_OF_A_SPACE = 0.01
FIRST_CJK = "\u2e80"


def decode_words(chances: np.ndarray, alphabet: Sequence[str], length: float) -> Recognition:
    """Reads `chances`, which has a row for each column of the line. `length` of those are not padding.

    Its columns are the blank, the `alphabet` and the space.
    """
    best, space = chances.argmax(axis=1), chances.shape[1] - 1
    is_letter = (best != BLANK) & (best != space)
    columns = np.flatnonzero(is_letter & (best != np.append(BLANK, best[:-1]))).tolist()
    if not columns:
        return Recognition([], 0.0)
    letters = [alphabet[index - 1] for index in best[columns]]
    starts = [0]
    for at in range(1, len(columns)):
        between = slice(columns[at - 1] + 1, columns[at])
        chance = chances[between, space].max(initial=0)
        if space in best[between] or (
            chance > LEAST_CHANCE_OF_A_SPACE and _may_part(*letters[at - 1 : at + 1])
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
    return Recognition(words, float(chances[columns, best[columns]].mean()))


def _may_part(before: str, after: str) -> bool:
    """Whether a doubtful space is likely there: not beside an apostrophe, say, or inside Chinese."""
    return (before.isalnum() or before in ",!?") and after.isalnum() and min(before, after) < FIRST_CJK
