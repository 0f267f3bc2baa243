"""Past a limit comes a coded refusal, in a process with too little memory and time to try the image."""

import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.ocr.engine import Recognition
from memeveil.judge.ocr.reader import Reader
from tests.support.memes import encoded
from tests.support.systems import linux_only

CAPPED = """
import resource, sys, psutil
from memeveil.judge.decode import Unjudgeable, decode
room = psutil.Process().memory_info().vms + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
try:
    decode(sys.stdin.buffer.read())
except Unjudgeable as error:
    print(error.code)
"""


def gif(*sizes):
    frames = (b"," + struct.pack("<4HB", 0, 0, *size, 0) + b"\x02\x02\x44\x01\0" for size in sizes)
    return b"GIF89a" + struct.pack("<2H3B", *sizes[0], 0x80, 0, 0) + bytes(6) + b"".join(frames) + b";"


DOT = Image.new("1", (1, 1))
FILES = {
    "pixels": lambda: encoded(Image.new("1", (11_000, 11_000))),
    "pixels of a WebP": lambda: encoded(Image.new("L", (6100, 6100)), "WEBP", lossless=True, method=0),
    "pixels of a TIFF": lambda: encoded(Image.new("1", (8000, 8000)), "TIFF"),
    "pages": lambda: encoded(DOT, "TIFF", save_all=True, append_images=[DOT] * limits.MAX_PAGES),
    "a side": lambda: encoded(Image.new("1", (limits.MAX_SIDE + 1, 1))),
    "frames": lambda: gif(*[(1, 1)] * (limits.MAX_ANIMATION_FRAMES + 1)),
    "pixels in all frames": lambda: gif(*[(10_000, 10_000)] * 11),
    "a later frame larger than the header": lambda: gif((1, 1), (65_000, 65_000)),
}


@pytest.mark.parametrize("limit", FILES)
@linux_only
def test_a_file_past_a_limit(limit):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=FILES[limit](), capture_output=True, timeout=120
    )
    assert done.stdout.split() == [b"too_large"], done.stderr


@pytest.mark.parametrize(("boxes", "letters"), [(limits.MAX_TEXT_BOXES + 1, 1), (900, 70)])
def test_too_much_text(boxes, letters):
    class Engine:
        lines_at_once = 1

        def overview_scale(self, _size):
            return 1

        def detect(self, _image, _scale):
            return np.array([[(0, 1), (9, 1), (9, 2), (0, 2)]]) * np.ones((boxes, 1, 1))

        def recognize(self, _lines):
            return [Recognition([("a" * letters, 0, 1)], 1)]

    reader, image = Reader(Engine()), Image.new("RGB", (10, 10))
    with pytest.raises(Unjudgeable) as refusal:
        reader.read(image, reader.find(image))
    assert refusal.value.code == "too_large"
