"""Mends the slight damage that browsers pass over and Pillow does not."""

import zlib

from PIL import Image

from memeveil.judge.formats import format_of

JPEG_END = b"\xff\xd9"
PNG_SIGNATURE_BYTES = 8
# What libjpeg paints where a file's data has run out.
NO_DATA = {(128, 128, 128), 128}


def repaired(data: bytes) -> bytes:
    if lacks_its_end_marker(data):
        return data + JPEG_END
    return _without_damaged_notes(data) if format_of(data) == "PNG" else data


def lacks_its_end_marker(data: bytes) -> bool:
    """Whether it is a JPEG with no end marker after its last scan's start."""
    return format_of(data) == "JPEG" and data.rfind(JPEG_END) < data.rfind(b"\xff\xda")


def ran_out_of_data(jpeg: Image.Image) -> bool:
    return jpeg.getpixel((jpeg.width - 1, jpeg.height - 1)) in NO_DATA


def _without_damaged_notes(png: bytes) -> bytes:
    """Drops the ancillary chunks before the pixels that fail their checksum, as libpng does."""
    kept, at = [png[:PNG_SIGNATURE_BYTES]], PNG_SIGNATURE_BYTES
    while (kind := png[at + 4 : at + 8]).isalpha() and kind != b"IDAT":
        end = at + 12 + int.from_bytes(png[at : at + 4])
        if kind[:1].isupper() or zlib.crc32(png[at + 4 : end - 4]) == int.from_bytes(png[end - 4 : end]):
            kept.append(png[at:end])
        at = end
    return b"".join([*kept, png[at:]])
