"""The kinds of file that can be judged, told by their first bytes. It loads no decoder."""

import re

# By Pillow's names, for images.
WEB_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")
VIDEO_FORMATS = ("MP4", "WEBM")
# Enough of a file's start for `format_of`.
HEADER_BYTES = 64

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    # These three share a container, and name their brands in it. The last is all that are not sound alone.
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....)+?avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "MP4": rb"....ftyp(?!M4[ABP] )",
    "WEBM": rb"\x1a\x45\xdf\xa3",
}


def format_of(data: bytes) -> str | None:
    matches = (name for name, start in _SIGNATURES.items() if re.match(start, data[:HEADER_BYTES], re.DOTALL))
    return next(matches, None)
