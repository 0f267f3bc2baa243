"""Files as cameras and editors write them get the clean file's verdict, from the real models."""

from functools import partial

import numpy as np
import pytest
from PIL import Image

from tests.judge.test_judge import category
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded, stored_turned


def in_a_strip(image):
    strip = Image.new("RGB", (image.width, 20_000), "white")
    strip.paste(image, (0, 17_000))
    return encoded(strip)


WAYS = {
    "CMYK": lambda image: encoded(image.convert("CMYK"), "JPEG"),
    "progressive": lambda image: encoded(image, "JPEG", progressive=True),
    "16 bits": lambda image: encoded(Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257)),
    "palette": lambda image: encoded(image.quantize(), transparency=255),
    "grey": lambda image: encoded(image.convert("L")),
    "half clear": lambda image: encoded(
        Image.merge("RGBA", [*image.split(), Image.new("L", image.size, 200)])
    ),
    "50 megapixels": lambda image: encoded(image.resize((7100, 7100), Image.Resampling.BILINEAR), "JPEG"),
    "a strip of 20,000 pixels": in_a_strip,
    "WebP with an orientation": partial(stored_turned, orientation=3, format="WEBP"),
    **{f"orientation {number}": partial(stored_turned, orientation=number) for number in range(2, 9)},
}


@pytest.mark.parametrize("way", WAYS)
def test_it_gets_the_clean_files_verdict(real_judge, way):
    assert category(real_judge, WAYS[way](draw_meme(ABUSIVE))) is not None
    assert category(real_judge, WAYS[way](draw_meme(KIND))) is None
