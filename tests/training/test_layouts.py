import io
import random

import pytest
from PIL import Image

from memeveil_training.data.layouts import LAYOUTS, cruel_lines, harmless_lines
from memeveil_training.data.layouts.parts import among
from tests.support.memes import draw_picture

PICTURES = [draw_picture(seed, (128, 128)) for seed in range(3)]


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "chat of 400"])
def test_a_layout_is_an_image_that_depends_on_its_line_and_its_seed_alone(name):
    first, again, other = (
        LAYOUTS[name](line, harmless_lines("validation"), PICTURES, random.Random(0))
        for line in ("one two three", "one two three", "one two seven")
    )
    assert first == again != other
    Image.open(io.BytesIO(first)).load()


def test_the_two_parts_share_no_line_and_fill_the_longest_chat():
    validation, test = ({*cruel_lines(part), *harmless_lines(part)} for part in ("validation", "test"))
    assert not validation & test
    for part in ("validation", "test"):
        chat = among("the line", harmless_lines(part), 400, random.Random(0))
        assert len(set(chat)) == 400 and "the line" in chat
