"""Draws the everyday images with text that browsing is full of and the corpus lacks."""

import random
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageOps

from memeveil_training.data.grammar import fill
from memeveil_training.data.lettering import BOLD, PLAIN, colour, fitted, font, wrap

# Gives one more sentence of the kind that is being drawn.
Say = Callable[[], str]


def _theme(rng: random.Random) -> tuple[str, str]:
    return ("white", "#0f1419") if rng.random() < 0.6 else ("#15202b", "#f7f9f9")


def _tweet(say: Say, picture: Image.Image, rng: random.Random) -> Image.Image:
    ground, ink = _theme(rng)
    face = font("DejaVuSans", rng.randint(19, 25))
    lines = wrap(say(), face, 540)
    text_end, photo = 92 + len(lines) * round(face.size + 6), rng.choice([0, 0, 280])
    image = Image.new("RGB", (590, text_end + photo + 56), ground)
    draw, name = ImageDraw.Draw(image), fill("{name}", rng)
    draw.circle((44, 44), 24, colour(rng, 60, 220))
    draw.text((80, 22), name.title(), ink, font("DejaVuSans-Bold", 17))
    draw.text((80, 46), fill(f"@{name}{{number}}", rng), "#71808c", font("DejaVuSans", 16))
    draw.multiline_text((22, 84), "\n".join(lines), ink, face)
    if photo:
        image.paste(ImageOps.fit(picture, (546, photo)), (22, text_end))
    counts = fill("{number} Reposts   {number} Likes", rng)
    draw.text((22, image.height - 36), counts, "#71808c", font("DejaVuSans", 15))
    return image


def _chat(say: Say, _picture: Image.Image, rng: random.Random) -> Image.Image:
    ground, ink = _theme(rng)
    image = Image.new("RGB", (380, rng.randint(380, 620)), ground)
    draw, face, ours = ImageDraw.Draw(image), font("DejaVuSans", 17), colour(rng, 20, 150)
    draw.text((190, 26), fill("{name}", rng).title(), ink, font("DejaVuSans-Bold", 18), "mm")
    top = 64.0
    while top < image.height - 70:
        text, sent = "\n".join(wrap(say(), face, 230)), rng.random() < 0.5
        _, _, width, height = draw.multiline_textbbox((0, 0), text, face)
        left = 344 - width if sent else 12
        draw.rounded_rectangle(
            (left, top, left + width + 24, top + height + 20), 16, ours if sent else "#e5e5ea"
        )
        draw.multiline_text((left + 12, top + 8), text, "white" if sent else "black", face)
        top += height + 34
    return image


def _headline(say: Say, picture: Image.Image, rng: random.Random) -> Image.Image:
    image = ImageOps.fit(picture, (640, rng.randint(360, 480)))
    draw, top = ImageDraw.Draw(image), image.height - 120
    draw.rectangle((0, top, 640, image.height), "white")
    draw.rectangle((0, top - 32, 220, top), rng.choice(["#bb1919", "#003366", "black"]))
    label = rng.choice(["BREAKING NEWS", "LIVE", "TOP STORY", "WORLD", "LOCAL NEWS"])
    draw.text((12, top - 27), label, "white", font("DejaVuSans-Bold", 19))
    face, lines = fitted(rng.choice([str.upper, str.capitalize])(say()), rng.choice(BOLD), 610, 105, 34)
    draw.multiline_text((14, top + 10), "\n".join(lines), "black", face)
    return image


def _advert(say: Say, picture: Image.Image, rng: random.Random) -> Image.Image:
    width, height = rng.choice([(600, 500), (640, 320), (480, 480), (640, 200)])
    image = Image.new("RGB", (width, height), colour(rng, 0, 140))
    image.paste(ImageOps.fit(picture, (width // 2, height)), (width // 2, 0))
    draw = ImageDraw.Draw(image)
    face, lines = fitted(say().upper(), rng.choice(BOLD), width / 2 - 32, height - 90, 44)
    draw.multiline_text((16, 16), "\n".join(lines), "white", face)
    draw.rounded_rectangle((16, height - 58, 176, height - 18), 10, colour(rng, 190, 255))
    action = rng.choice(["Shop now", "Learn more", "Sign up", "Order today"])
    draw.text((96, height - 38), action, "black", font("DejaVuSans-Bold", 18), "mm")
    return image


def _document(say: Say, _picture: Image.Image, rng: random.Random) -> Image.Image:
    image = Image.new("RGB", (500, 640), colour(rng, 240, 255))
    draw, face = ImageDraw.Draw(image), font(rng.choice(PLAIN), rng.randint(13, 17))
    title = rng.choice(["Notice", "Terms of service", "Annual report", "Instructions", "Minutes", "Invoice"])
    draw.text((40, 36), title, "black", font(rng.choice(BOLD), 26))
    paragraphs = (" ".join(say() for _ in range(rng.randint(2, 4))) for _ in range(rng.randint(2, 4)))
    body = "\n\n".join("\n".join(wrap(paragraph, face, 420)) for paragraph in paragraphs)
    draw.multiline_text((40, 92), body, "#222222", face)
    return image


KINDS: dict[str, Callable[[Say, Image.Image, random.Random], Image.Image]] = {
    "tweets": _tweet,
    "chats": _chat,
    "headlines": _headline,
    "adverts": _advert,
    "documents": _document,
}
