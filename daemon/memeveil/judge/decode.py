"""Image bytes to the upright, opaque RGB frames that a person would see."""

import io
import math
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageFilter, PngImagePlugin, UnidentifiedImageError

from memeveil.judge import limits
from memeveil.judge.animation import chosen_frames
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.repair import lacks_its_end_marker, ran_out_of_data, repaired

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")
# Frames shrink by their shorter side and their area, so that a tall comic stays readable. Text is read at
# up to the size of a 4K screen, and all else is done on an overview.
WORKING_SHORT_SIDE, OVERVIEW_SHORT_SIDE = 2400, 1024
WORKING_PIXELS = 16_000_000
GROUNDS = (255, 0, 128)

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow refuses at twice this. It also checks a GIF's later frames, which can be larger than its header says.
Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)
# Some editors leave megabytes of history in a PNG. Pillow still bounds the sum.
PngImagePlugin.MAX_TEXT_CHUNK = 16 * 2**20


class Frame(NamedTuple):
    image: Image.Image
    # Any other frame is there for its text alone.
    is_key: bool = True


def decode(data: bytes) -> list[Image.Image]:
    """Gives the key frames' overviews."""
    return [overview_of(image) for image, is_key in frames_of(data) if is_key]


def overview_of(image: Image.Image) -> Image.Image:
    return _resized(image, _scaled(image, min(1, OVERVIEW_SHORT_SIDE / min(image.size))))


def frames_of(data: bytes) -> Iterator[Frame]:
    """Decodes one frame at a time. The first is a key frame."""
    if not data:
        raise Unjudgeable("empty", "the file is empty")
    try:
        image = Image.open(io.BytesIO(repaired(data)), formats=FORMATS)
        if max(image.size) > limits.MAX_SIDE:
            raise Unjudgeable(
                "too_large", f"{max(image.size):,} pixels is past the limit of {limits.MAX_SIDE:,} a side"
            )
        # Browsers turn an image only by EXIF that comes before its pixels, and never turn a WebP.
        in_browsers = _turn_of(b"" if image.format == "WEBP" else image.info.get("exif", b""))
        # A camera's JPEG may hold previews as further frames, which browsers never show.
        if getattr(image, "is_animated", False) and image.format != "MPO":
            for frame, is_key in chosen_frames(image):
                yield Frame(_turned(_as_seen(frame), in_browsers), is_key)
            return
        image.draft(None, _working_size(image))
        if lacks_its_end_marker(data) and ran_out_of_data(image):
            raise OSError("its last rows are missing")
        flat = _as_seen(image)
        # Image viewers also obey the rest. Where the two differ, both views are judged.
        turns = dict.fromkeys([in_browsers, _turn_of(image)])
        del image  # At its full size it may be hundreds of megabytes.
        for turn in turns:
            yield Frame(_turned(flat, turn))
    except Image.DecompressionBombError as error:
        raise Unjudgeable(
            "too_large", f"it is past the limit of {limits.MAX_PIXELS // 10**6} megapixels"
        ) from error
    except MemoryError as error:
        raise Unjudgeable("failed", "there is not enough free memory to read it") from error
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
    """Shrinks a larger image by a whole factor, which a JPEG decoder does for nothing."""
    factor = math.ceil(min(image.size) / WORKING_SHORT_SIDE)
    return _scaled(image, min(1 / factor, math.sqrt(WORKING_PIXELS / (image.width * image.height))))


def _scaled(image: Image.Image, scale: float) -> tuple[int, int]:
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image if size == image.size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def _turn_of(source: bytes | Image.Image) -> Image.Transpose | None:
    """Reads the EXIF orientation. Damaged metadata does not stop a browser from showing the picture."""
    try:
        if isinstance(source, bytes):
            (exif := Image.Exif()).load(source)
        else:
            exif = source.getexif()
        return TURNS.get(exif.get(ExifTags.Base.Orientation, 1))
    except Exception:
        return None


def _turned(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)


def _as_seen(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode != (mode := "RGBA" if image.has_transparency_data else "RGB"):
        image = image.convert(mode)
    image.load()
    image = _resized(image, _working_size(image))
    if image.mode == "RGB":
        return image
    flat = Image.new("RGB", image.size, (_contrasting_ground(image),) * 3)
    flat.paste(image, mask=image)
    return flat


def _contrasting_ground(image: Image.Image) -> int:
    """Picks the ground that hides the least of a clear image's outlines: the page behind it is unknown."""
    alpha = image.getchannel("A")
    opacity = np.asarray(alpha)
    outline = (opacity > 32) & (np.asarray(alpha.filter(ImageFilter.BoxBlur(2))) < 250)
    shades = np.asarray(image.convert("L"))[outline].astype(np.int16)
    return min(GROUNDS, key=lambda ground: np.count_nonzero(np.abs(shades - ground) < 64))
