"""What moderators meet, and browsers do not send: video, TIFF and HEIC."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from memeveil.judge import limits
from memeveil.judge.decode import decode, frames_of
from memeveil.judge.effort import Effort
from memeveil.judge.errors import LongImage, Unjudgeable
from memeveil.judge.flatten import flattened
from memeveil.judge.formats import format_of
from tests.support.memes import KIND, draw_meme, draw_photo, draw_picture, encoded, filmed, stored_turned

MEME, PLAIN = draw_meme(KIND, size=(200, 160)), draw_picture(size=(200, 160))
# That meme, stored on its side. The decoder that is installed cannot write one.
HEIC = (Path(__file__).parent / "files" / "turned.heic").read_bytes()
CLIPS = {kind: filmed([*[PLAIN] * 30, *[MEME] * 5, *[PLAIN] * 30], kind) for kind in ("mp4", "webm")}


def distance(image, other=MEME):
    return np.abs(np.asarray(image, int) - np.asarray(other, int)).mean()


@pytest.mark.parametrize("container", CLIPS)
def test_a_caption_of_a_fifth_of_a_second_is_among_a_videos_frames(container):
    frames = decode(CLIPS[container])
    assert len(frames) <= 3 and min(map(distance, frames)) < 8


def test_a_long_video_is_refused_from_its_header_and_a_fairly_long_one_waits_its_turn():
    with pytest.raises(Unjudgeable, match="10 minutes"):
        decode(filmed([PLAIN.resize((16, 16))] * (limits.MAX_VIDEO_SECONDS + 5), rate=1))
    effort = Effort(may_be_long=False)
    effort.add(pixels=7.49e6)
    with pytest.raises(LongImage):
        next(frames_of(CLIPS["mp4"], effort))


@pytest.mark.parametrize("data", [HEIC, stored_turned(MEME, 6, "TIFF")], ids=["HEIC", "TIFF"])
def test_a_photograph_is_turned_upright_once(data):
    [image] = decode(data)
    assert distance(image) < 12


def test_every_page_of_a_tiff_is_judged():
    pages = [PLAIN, MEME.convert("CMYK"), PLAIN.resize((50, 90))]
    decoded = decode(encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:]))
    assert [page.size for page in decoded] == [page.size for page in pages] and distance(decoded[1]) < 1


@pytest.mark.parametrize(
    "text", [b"BMW for sale, one owner", b"\0\0\0 ftypM4A \0\0\0\0", b"#EXTM3U\nhttp://x/", b"PK\3\4"]
)
def test_what_is_no_picture_reaches_no_decoder(text):
    assert format_of(text) is None


@given(st.sampled_from([HEIC, *CLIPS.values()]), st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_damage_anywhere_gives_frames_or_a_coded_refusal(data, share, junk, is_cut):
    at = int(share * len(data))
    with contextlib.suppress(Unjudgeable):
        assert decode(data[:at] + junk + (b"" if is_cut else data[at + len(junk) :]))


@pytest.mark.parametrize("mode", ["RGB", "P", "RGBA"])
def test_shrinking_by_bands_leaves_no_seam(mode):
    photo = draw_photo(0, (3001, 2903)).convert(mode)
    expected = photo.convert("RGB").resize((1100, 1064), Image.Resampling.BICUBIC)
    difference = np.abs(np.asarray(flattened(photo, expected.size), int) - np.asarray(expected))
    assert difference.mean(axis=(1, 2)).max() < 3
