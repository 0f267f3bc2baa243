import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memeveil.judge.layout.reading_order import by_direction, in_reading_order
from tests.support.lines import line_at, turned

PAGE = [
    line_at("last line", 10, 200, 390, 220),
    line_at("right two", 220, 112, 390, 132),
    line_at("left one", 10, 90, 180, 110),
    line_at("title", 10, 10, 390, 30),
    line_at("right one", 220, 90, 390, 110),
    line_at("left two", 10, 112, 180, 132),
]


def ordered(lines):
    return [piece.line for _, pieces in by_direction(lines) for piece in in_reading_order(pieces)]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 20, 90, 180, -35])
def test_captions_side_by_side_do_not_interleave_however_the_page_is_held(degrees, mirrored):
    lines = ordered([turned(line, degrees, mirrored) for line in PAGE])
    assert " ".join(line.text for line in lines) == "title left one left two right one right two last line"


@given(st.lists(st.tuples(*[st.integers(0, 300)] * 2, *[st.integers(1, 90)] * 2, st.integers(0, 359))))
def test_no_line_is_lost_or_repeated(places):
    lines = [turned(line_at("a", x, y, x + wide, y + high), angle) for x, y, wide, high, angle in places]
    assert np.array_equal(sorted(map(id, ordered(lines))), sorted(map(id, lines)))
