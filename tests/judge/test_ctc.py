import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memeveil.judge.ocr.ctc import Columns, decode_words

ALPHABET = [*"ARESTN'", "你", "好"]


def chances_of(columns):
    """`_` is the blank, and `?` a blank that is a space one time in twenty."""
    table = np.zeros((len(columns), len(ALPHABET) + 2))
    for row, letter in zip(table, columns, strict=True):
        if letter in "_?":
            row[[0, -1]] = (0.95, 0.05) if letter == "?" else (0.999, 0.001)
        else:
            row[[*ALPHABET, " "].index(letter) + 1] = 1
    return Columns(table.argmax(axis=1), table.max(axis=1), table[:, -1])


def words_in(columns):
    return decode_words(chances_of(columns), ALPHABET, len(columns)).words


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("AA_R_E?A", "ARE A"),
        ("A_R_E_A", "AREA"),
        ("A___R?E___A", "AREA"),
        ("S_EE_E", "SEE"),
        ("?A  _ T?", "A T"),
        ("A_R_E_N?'?T", "AREN'T"),
        ("你?好", "你好"),
        ("__ ?", ""),
    ],
)
def test_a_doubtful_space_parts_words_only_where_one_could_be(columns, expected):
    assert " ".join(word for word, _, _ in words_in(columns)) == expected


@given(st.text("ARE_? ", min_size=1, max_size=30))
def test_words_lie_within_the_line_in_their_order(columns):
    spans = [(start, end) for _, start, end in words_in(columns)]
    assert spans == sorted(spans) and all(0 <= start < end <= 1 for start, end in spans)
