import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from memeveil.judge import limits
from memeveil.judge.decode import decode
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.formats import WEB_FORMATS as FORMATS
from tests.support.memes import KIND, draw_meme, draw_picture, encoded, stored_turned

MEME = draw_meme(KIND, size=(200, 160))
FILES = {format: encoded(MEME, format) for format in FORMATS}


def distance(image, other=MEME):
    assert (image.mode, image.size) == ("RGB", other.size)
    return np.abs(np.asarray(image, int) - np.asarray(other.convert("RGB"), int)).mean()


def code_of(data):
    with pytest.raises(Unjudgeable) as refusal:
        decode(data)
    return refusal.value.code


@pytest.mark.parametrize("format", FORMATS)
def test_web_formats_decode_whole_and_are_refused_when_cut_short(format):
    [image] = decode(FILES[format])
    assert distance(image) < 6
    assert code_of(FILES[format][: len(FILES[format]) // 2]) == "damaged"


@pytest.mark.parametrize("format", ["ICO", "PPM", "EPS", "TGA"])
def test_other_formats_reach_no_decoder(format):
    assert code_of(encoded(MEME, format)) == "not_an_image"


@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("LA", "PNG"), ("1", "PNG")]
)
def test_colour_modes(mode, format):
    assert distance(decode(encoded(MEME.convert(mode), format))[0], MEME.convert(mode)) < 6


def test_sixteen_bit_grey_is_scaled_not_clipped():
    deep = Image.fromarray(np.asarray(MEME.convert("L"), np.uint16) * 257)
    assert distance(decode(encoded(deep))[0], MEME.convert("L")) == 0


@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientation_is_applied(orientation):
    assert distance(decode(stored_turned(MEME, orientation))[0]) < 6


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_a_caption_that_appears_late_in_an_animation_is_among_its_frames(format):
    frames = [draw_picture(size=MEME.size) for _ in range(30)]
    for number, frame in enumerate(frames):
        frame.paste("red", (number, 80, number + 3, 83))
    frames[22] = MEME
    decoded = decode(encoded(frames[0], format, save_all=True, append_images=frames[1:], lossless=True))
    assert len(decoded) <= 3 and min(map(distance, decoded)) < 3


def test_large_images_shrink_but_long_strips_keep_their_width():
    assert decode(encoded(Image.new("RGB", (4096, 2048)), "JPEG"))[0].size == (2048, 1024)
    assert decode(encoded(Image.new("L", (700, 20_000))))[0].size == (700, 20_000)


def test_too_many_pixels_are_refused_from_the_header():
    side = int(limits.MAX_PIXELS**0.5) + 1
    assert code_of(encoded(Image.new("1", (side, side)))[:200]) == "too_large"


@given(st.sampled_from(FORMATS), st.integers(0, 600), st.binary(min_size=1, max_size=8))
def test_damage_anywhere_gives_frames_or_a_coded_refusal(format, at, junk):
    with contextlib.suppress(Unjudgeable):
        frames = decode(FILES[format][:at] + junk + FILES[format][at + len(junk) :])
        assert frames and all(frame.mode == "RGB" for frame in frames)


def test_damaged_metadata_does_not_stop_a_picture():
    assert distance(decode(encoded(MEME, "JPEG", exif=b"Exif\0\0garbage"))[0]) < 6
