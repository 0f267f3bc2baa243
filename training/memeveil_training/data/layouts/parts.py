"""What the layouts are put together from."""

import io
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, ImageOps

from memeveil_training.data.lettering import BOLD, BUILT_INTO_PILLOW, PLAIN, colour, fitted, font, wrap

Pictures = Sequence[Image.Image]
# From a line, harmless lines to put around it, and pictures, to an image file.
Layout = Callable[[str, Sequence[str], Pictures, random.Random], bytes]

SCREEN_FONTS = (*PLAIN, BUILT_INTO_PILLOW, BUILT_INTO_PILLOW)
NAMES = ("Sam", "Priya", "jordan_k", "Mia", "Tomasz", "leo99", "Aisha", "Ben", "noor.h", "Chloe", "Diego")


class Theme(NamedTuple):
    ground: str
    panel: str
    ink: str
    faint: str


THEMES = (
    Theme("#ffffff", "#e9e9eb", "#000000", "#8e8e93"),
    Theme("#f0f2f5", "#ffffff", "#1c1e21", "#65676b"),
    Theme("#000000", "#26252a", "#ffffff", "#98989f"),
    Theme("#15202b", "#273340", "#e7e9ea", "#8b98a5"),
)


def some_of(harmless: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """A line comes twice only once all have come."""
    rounds = count // len(harmless) + 1
    return [line for _ in range(rounds) for line in rng.sample(harmless, len(harmless))][:count]


def among(line: str, harmless: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """Returns `count` lines, with `line` at a random place."""
    lines = some_of(harmless, count - 1, rng)
    lines.insert(rng.randrange(count), line)
    return lines


def screen_font(rng: random.Random, smallest: int, largest: int) -> ImageFont.FreeTypeFont:
    return font(rng.choice(SCREEN_FONTS), rng.randint(smallest, largest))


def clock(rng: random.Random) -> str:
    return f"{rng.randint(7, 22)}:{rng.randint(0, 59):02}"


def text_block(text: str, face: ImageFont.FreeTypeFont, width: float, ink: str) -> Image.Image:
    """Draws wrapped text on a transparent ground that just holds it."""
    lines, leading = wrap(text, face, width), round(face.size * 1.25)
    size = (round(max(map(face.getlength, lines))) + 2, leading * len(lines))
    block = Image.new("RGBA", size, (*Image.new("RGB", (1, 1), ink).tobytes(), 0))
    for number, line in enumerate(lines):
        ImageDraw.Draw(block).text((0, (number + 0.5) * leading), line, ink, face, "lm")
    return block


def bubble(text: str, face: ImageFont.FreeTypeFont, width: float, fill: str, ink: str) -> Image.Image:
    block, padding = text_block(text, face, width, ink), round(face.size * 0.6)
    image = Image.new("RGBA", (block.width + 2 * padding, block.height + padding))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, image.width - 1, image.height - 1), padding, fill)
    image.alpha_composite(block, (padding, padding // 2))
    return image


def column(rows: Sequence[tuple[Image.Image, int]], width: int, gap: int, ground: str) -> Image.Image:
    """Stacks images, each at its own distance from the left edge."""
    image = Image.new("RGB", (width, sum(row.height + gap for row, _ in rows) + gap), ground)
    top = gap
    for row, left in rows:
        image.paste(row, (left, top), row if row.mode == "RGBA" else None)
        top += row.height + gap
    return image


def outlined(
    image: Image.Image, at: tuple[float, float], text: str, face: ImageFont.FreeTypeFont, anchor: str
) -> None:
    stroke = max(1, round(face.size / 16))
    ImageDraw.Draw(image).multiline_text(
        at, text, "white", face, anchor, align="center", stroke_width=stroke, stroke_fill="black"
    )


def macro(text: str, pictures: Pictures, size: tuple[int, int], rng: random.Random) -> Image.Image:
    """Draws an image macro: capitals at the top and the bottom of a picture."""
    image, (width, height) = ImageOps.fit(rng.choice(pictures), size), size
    largest = round(width / rng.uniform(12, 17))
    face, lines = fitted(text.upper(), rng.choice(BOLD), 0.92 * width, 0.55 * height, largest)
    half = (len(lines) + 1) // 2
    outlined(image, (width / 2, 0.025 * height), "\n".join(lines[:half]), face, "ma")
    outlined(image, (width / 2, 0.975 * height), "\n".join(lines[half:]), face, "md")
    return image


def avatar(size: int, rng: random.Random) -> Image.Image:
    image = Image.new("RGBA", (size, size))
    ImageDraw.Draw(image).ellipse((0, 0, size - 1, size - 1), colour(rng, 60, 220))
    return image


def still_file(image: Image.Image, rng: random.Random) -> bytes:
    image.convert("RGB").save(buffer := io.BytesIO(), "JPEG", quality=rng.randint(75, 95))
    return buffer.getvalue()


def animation_file(frames: Sequence[Image.Image], milliseconds: int) -> bytes:
    palette = frames[len(frames) // 2].quantize(254, Image.Quantize.FASTOCTREE)
    palette.putpalette([0, 0, 0, 255, 255, 255, *(palette.getpalette() or [])[: 254 * 3]])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        buffer := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )
    return buffer.getvalue()
