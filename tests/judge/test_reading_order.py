from hypothesis import given
from hypothesis import strategies as st

from memeveil.judge.reading_order import TextBox, caption_of, in_reading_order

PANELS = [
    TextBox("title", 50, 0, 350, 30),
    TextBox("left one", 0, 100, 150, 132),
    TextBox("left two", 10, 128, 140, 160),
    TextBox("right one", 250, 97, 400, 129),
    TextBox("right two", 250, 126, 400, 158),
    TextBox("last", 0, 304, 190, 334),
    TextBox("line", 185, 300, 400, 330),
]


@given(st.permutations(PANELS))
def test_panels_side_by_side_do_not_interleave(boxes):
    assert caption_of(in_reading_order(boxes)) == "title left one left two right one right two last line"


@given(st.lists(st.tuples(*[st.integers(0, 200)] * 2, *[st.integers(1, 60)] * 2), max_size=30))
def test_no_box_is_lost(shapes):
    boxes = [TextBox(str(index), x, y, x + w, y + h) for index, (x, y, w, h) in enumerate(shapes)]
    assert sorted(in_reading_order(boxes)) == sorted(boxes)
