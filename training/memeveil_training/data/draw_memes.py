"""Puts a sentence on a picture, in the common layouts of memes."""

import random

from PIL import Image, ImageDraw, ImageOps

from memeveil_training.data.lettering import BOLD, PLAIN, colour, fitted


def _top_and_bottom(image: Image.Image, text: str, rng: random.Random) -> None:
    width, height = image.size
    face, lines = fitted(text.upper(), rng.choice(BOLD), 0.92 * width, 0.55 * height, rng.randint(30, 46))
    half = (len(lines) + 1) // 2
    for part, y, anchor in ((lines[:half], 8, "ma"), (lines[half:], height - 8, "md")):
        ImageDraw.Draw(image).multiline_text(
            (width / 2, y),
            "\n".join(part),
            "white",
            face,
            anchor,
            align="center",
            stroke_width=2,
            stroke_fill="black",
        )


def _bar_above(image: Image.Image, text: str, rng: random.Random) -> None:
    width, height = image.size
    face, lines = fitted(text, rng.choice(PLAIN), width - 24, 0.45 * height, rng.randint(22, 32))
    bar = round(len(lines) * (face.size * 1.15 + 4) + 24)
    ground, ink = ("white", "black") if rng.random() < 0.75 else ("black", "white")
    image.paste(ImageOps.fit(image, (width, height - bar)), (0, bar))
    image.paste(ground, (0, 0, width, bar))
    ImageDraw.Draw(image).multiline_text((12, 10), "\n".join(lines), ink, face)


def _across_the_middle(image: Image.Image, text: str, rng: random.Random) -> None:
    width, height = image.size
    image.paste(Image.blend(image, Image.new("RGB", image.size, colour(rng, 0, 90)), rng.uniform(0.4, 1)))
    face, lines = fitted(text, rng.choice(BOLD + PLAIN), 0.85 * width, 0.8 * height, rng.randint(28, 44))
    ImageDraw.Draw(image).multiline_text(
        (width / 2, height / 2), "\n".join(lines), colour(rng, 220, 255), face, "mm", align="center"
    )


def draw_meme(text: str, picture: Image.Image, rng: random.Random) -> Image.Image:
    image = ImageOps.fit(picture, (rng.randint(420, 600), rng.randint(400, 600)))
    [layout] = rng.choices([_top_and_bottom, _bar_above, _across_the_middle], weights=[5, 3, 2])
    layout(image, text, rng)
    return image
