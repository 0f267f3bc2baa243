"""A small copy for people to review, made where images are decoded anyway."""

import io
import math

from PIL import Image

# By area, so that the caption of a tall or a wide image stays readable.
PIXELS = 320 * 320
LONGEST_SIDE = 2000


def thumbnail_of(image: Image.Image) -> bytes:
    scale = min(1, math.sqrt(PIXELS / (image.width * image.height)), LONGEST_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2).save(
        file := io.BytesIO(), "JPEG", quality=65
    )
    return file.getvalue()
