"""Image bytes to the upright, opaque RGB frames that a person would see."""

import io
import math

import numpy as np
from PIL import Image, ImageFilter, ImageOps, UnidentifiedImageError

from memeveil.judge import limits
from memeveil.judge.animation import distinct_frames
from memeveil.judge.errors import Unjudgeable

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")
# Frames shrink by their shorter side and their area, so that a tall comic stays readable.
WORKING_SHORT_SIDE = 1024
WORKING_PIXELS = 16_000_000
GROUNDS = (255, 0, 128)

Image.MAX_IMAGE_PIXELS = None  # Replaced by limits.MAX_PIXELS, which refuses where Pillow only warns.


def decode(data: bytes) -> list[Image.Image]:
    if not data:
        raise Unjudgeable("empty", "the file is empty")
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > limits.MAX_PIXELS:
            raise Unjudgeable(
                "too_large",
                f"{image.width} by {image.height} pixels is past the limit of "
                f"{limits.MAX_PIXELS // 10**6} megapixels",
            )
        # A camera's JPEG may hold previews as further frames, which browsers never show.
        if getattr(image, "is_animated", False) and image.format != "MPO":
            return [_as_seen(frame) for frame in distinct_frames(image)]
        image.draft(None, _working_size(image))
        return [_as_seen(image)]
    except UnidentifiedImageError as error:
        if _has_known_signature(data):
            raise Unjudgeable("damaged", "the image is cut short or damaged (unreadable header)") from error
        raise Unjudgeable("not_an_image", "not a JPEG, PNG, WebP, GIF, AVIF or BMP image") from error
    except Unjudgeable:
        raise
    except Exception as error:  # Pillow's plugins raise a dozen unrelated types for bad data.
        raise Unjudgeable("damaged", f"the image is cut short or damaged ({error})") from error


def _has_known_signature(data: bytes) -> bool:
    return any(accept and accept(data[:16]) is True for _, accept in map(Image.OPEN.__getitem__, FORMATS))


def _working_size(image: Image.Image) -> tuple[int, int]:
    scale = min(
        1, WORKING_SHORT_SIDE / min(image.size), math.sqrt(WORKING_PIXELS / (image.width * image.height))
    )
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _as_seen(image: Image.Image) -> Image.Image:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image = image.resize(_working_size(image), Image.Resampling.BICUBIC, reducing_gap=2)
    if image.mode == "RGB":
        return image
    flat = Image.new("RGB", image.size, (_contrasting_ground(image),) * 3)
    flat.paste(image, mask=image)
    return flat


def _contrasting_ground(image: Image.Image) -> int:
    """The page behind a clear image is unknown, so take the ground that hides the least of its outlines."""
    alpha = image.getchannel("A")
    opacity = np.asarray(alpha)
    outline = (opacity > 32) & (np.asarray(alpha.filter(ImageFilter.BoxBlur(2))) < 250)
    shades = np.asarray(image.convert("L"))[outline].astype(np.int16)
    return min(GROUNDS, key=lambda ground: np.count_nonzero(np.abs(shades - ground) < 64))
