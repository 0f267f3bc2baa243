"""Fonts and wrapped text. The fonts come with matplotlib and Pillow, so drawings are the same everywhere."""

import random
from functools import cache
from pathlib import Path
from typing import cast

import matplotlib
from PIL import ImageFont

FONT_FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
BOLD = ("DejaVuSans-Bold", "DejaVuSerif-Bold", "STIXGeneralBol", "DejaVuSans-BoldOblique")
PLAIN = ("DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono")
BUILT_INTO_PILLOW = "Aileron"

Colour = tuple[int, int, int]


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    if name == BUILT_INTO_PILLOW:
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
    return ImageFont.truetype(FONT_FOLDER / f"{name}.ttf", size)


def wrap(text: str, face: ImageFont.FreeTypeFont, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and face.getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def fitted(
    text: str, name: str, width: float, height: float, largest: int
) -> tuple[ImageFont.FreeTypeFont, list[str]]:
    """The largest size at which the text fits the box, and its lines."""
    for size in range(largest, 8, -2):
        face = font(name, size)
        lines = wrap(text, face, width)
        if len(lines) * size * 1.3 <= height and all(face.getlength(line) <= width for line in lines):
            break
    return face, lines


def colour(rng: random.Random, darkest: int, lightest: int) -> Colour:
    return rng.randint(darkest, lightest), rng.randint(darkest, lightest), rng.randint(darkest, lightest)
