"""Fonts and wrapped text. Latin fonts come with matplotlib and Pillow, so drawings are alike everywhere."""

import random
import re
from functools import cache
from pathlib import Path
from typing import cast

import matplotlib
from PIL import ImageFont

from memeveil_training.errors import Missing

FONT_FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
BOLD = ("DejaVuSans-Bold", "DejaVuSerif-Bold", "STIXGeneralBol", "DejaVuSans-BoldOblique")
PLAIN = ("DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono")
BUILT_INTO_PILLOW = "Aileron"
# Pillow looks for it among the system's fonts.
CHINESE = "wqy-microhei.ttc"
HAN = re.compile("[\u4e00-\u9fff]")

Colour = tuple[int, int, int]


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    if name == BUILT_INTO_PILLOW:
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
    if name == CHINESE:
        try:
            return ImageFont.truetype(name, size)
        except OSError as error:
            raise Missing(f"Chinese is drawn in the font {name}: install WenQuanYi Micro Hei.") from error
    return ImageFont.truetype(FONT_FOLDER / f"{name}.ttf", size)


def wrap(text: str, face: ImageFont.FreeTypeFont, width: float) -> list[str]:
    lines: list[str] = []
    # Chinese may break after any character.
    words, space = (list(text.strip()), "") if HAN.search(text) else (text.split(), " ")
    for word in words:
        if lines and face.getlength(lines[-1] + space + word) <= width:
            lines[-1] += space + word
        else:
            lines.append(word)
    return lines


def fitted(
    text: str, name: str, width: float, height: float, largest: int
) -> tuple[ImageFont.FreeTypeFont, list[str]]:
    """Returns the font at the largest size at which the text fits the box, and its lines."""
    for size in range(largest, 8, -2):
        face = font(CHINESE if HAN.search(text) else name, size)
        lines = wrap(text, face, width)
        if len(lines) * size * 1.3 <= height and all(face.getlength(line) <= width for line in lines):
            break
    return face, lines


def colour(rng: random.Random, darkest: int, lightest: int) -> Colour:
    return rng.randint(darkest, lightest), rng.randint(darkest, lightest), rng.randint(darkest, lightest)
