import pytest

from memeveil.judge.decode import decode
from memeveil.judge.errors import Unjudgeable
from tests.support.memes import KIND, draw_meme, encoded, noted

MEME = draw_meme(KIND, size=(160, 160))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_with_no_end_marker_is_read_whole(progressive):
    whole = encoded(MEME, "JPEG", progressive=progressive)
    assert decode(whole[:-2])[0].tobytes() == decode(whole)[0].tobytes()


def test_a_png_is_read_past_a_damaged_note_but_not_past_a_damaged_header():
    whole = noted(MEME, comment="made by me")
    assert decode(whole.replace(b"made by me", b"made by us"))[0].tobytes() == MEME.tobytes()
    with pytest.raises(Unjudgeable, match="damaged"):
        decode(whole[:29] + b"\0\0\0\0" + whole[33:])
