"""Image bytes to the upright, opaque RGB frames that a person would see."""

import io
import math
import warnings

import numpy as np
from PIL import ExifTags, Image, ImageFilter, PngImagePlugin, UnidentifiedImageError

from memeveil.judge import limits
from memeveil.judge.animation import distinct_frames
from memeveil.judge.errors import Unjudgeable

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")
# Frames shrink by their shorter side and their area, so that a tall comic stays readable.
WORKING_SHORT_SIDE = 1024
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


def decode(data: bytes) -> list[Image.Image]:
    if not data:
        raise Unjudgeable("empty", "the file is empty")
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if max(image.size) > limits.MAX_SIDE:
            raise Unjudgeable(
                "too_large", f"{max(image.size):,} pixels is past the limit of {limits.MAX_SIDE:,} a side"
            )
        # Browsers turn an image only by EXIF that comes before its pixels, and never turn a WebP.
        in_browsers = _turn_of(b"" if image.format == "WEBP" else image.info.get("exif", b""))
        # A camera's JPEG may hold previews as further frames, which browsers never show.
        if getattr(image, "is_animated", False) and image.format != "MPO":
            return [_turned(_as_seen(frame), in_browsers) for frame in distinct_frames(image)]
        image.draft(None, _working_size(image))
        flat = _as_seen(image)
        # Image viewers also obey the rest. Where the two differ, both views are judged.
        return [_turned(flat, turn) for turn in dict.fromkeys([in_browsers, _turn_of(image)])]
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
    scale = min(
        1, WORKING_SHORT_SIDE / min(image.size), math.sqrt(WORKING_PIXELS / (image.width * image.height))
    )
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _turn_of(source: bytes | Image.Image) -> Image.Transpose | None:
    """Damaged metadata does not stop a browser from showing the picture."""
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
