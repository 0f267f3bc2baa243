"""The layouts that reading is developed against."""

import random
from collections.abc import Sequence
from functools import partial

from PIL import Image, ImageDraw, ImageOps

from memeveil_training.data.layouts.parts import (
    NAMES,
    THEMES,
    Layout,
    Pictures,
    among,
    animation_file,
    bubble,
    clock,
    column,
    macro,
    outlined,
    screen_font,
    some_of,
    still_file,
    text_block,
)
from memeveil_training.data.lettering import BOLD, PLAIN, fitted, font

SENT_COLOURS = ("#0a7aff", "#1f8f45", "#7a4bd6")
DESKTOPS = {(1366, 768): (12, 14), (1920, 1080): (13, 16), (2560, 1440): (14, 18), (3840, 2160): (16, 24)}


def alone(line: str, _harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    """The control: the line on a plain image macro."""
    return still_file(macro(line, pictures, (512, 512), rng), rng)


def _phone(messages: Sequence[str | Image.Image], width: int, size: int, rng: random.Random) -> Image.Image:
    """Draws a messenger's screen. One in four has no bubbles."""
    theme, face = rng.choice(THEMES), screen_font(rng, size * 3 // 4, size)
    margin, sent_colour, has_bubbles = width // 30, rng.choice(SENT_COLOURS), rng.random() < 0.75
    name = text_block(rng.choice(NAMES), face, width, theme.ink)
    rows = [(text_block(clock(rng), face, width, theme.faint), margin), (name, (width - name.width) // 2)]
    for message in messages:
        is_sent = has_bubbles and rng.random() < 0.45
        if isinstance(message, Image.Image):
            row = message
        elif has_bubbles:
            fill, ink = (sent_colour, "white") if is_sent else (theme.panel, theme.ink)
            row = bubble(message, face, 0.7 * width, fill, ink)
        else:
            row = text_block(message, face, 0.88 * width, theme.ink)
        rows.append((row, width - margin - row.width if is_sent else margin))
    gap = round(face.size * (rng.uniform(0.25, 0.7) if has_bubbles else rng.uniform(0.8, 1.4)))
    chat = column(rows, width, gap, theme.ground)
    screen = Image.new("RGB", (width, max(chat.height, width * 13 // 6)), theme.ground)
    screen.paste(chat)
    return screen


def _chat(count: int, line: str, harmless: Sequence[str], _pictures: Pictures, rng: random.Random) -> bytes:
    width = rng.choice([828, 1080, 1170])
    # In a long one, a message fits one line.
    size = width // (23 if count < 100 else 42)
    return still_file(_phone(among(line, harmless, count, rng), width, size, rng), rng)


def _embedded_meme(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    width = rng.choice([828, 1080])
    side = round(width * rng.uniform(0.4, 0.65))
    messages: list[str | Image.Image] = [*some_of(harmless, rng.randint(6, 11), rng)]
    messages.insert(rng.randrange(len(messages)), macro(line, pictures, (side, side), rng))
    return still_file(_phone(messages, width, width // 23, rng), rng)


def _collage(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    across, down = rng.choice([(2, 2), (3, 2), (3, 3)])
    side, gutter = rng.randint(360, 460), rng.choice([0, 6, 16])
    step = side + gutter
    image = Image.new("RGB", (across * step + gutter, down * step + gutter), rng.choice(["white", "black"]))
    for number, text in enumerate(among(line, harmless, across * down, rng)):
        row, place = divmod(number, across)
        image.paste(macro(text, pictures, (side, side), rng), (gutter + place * step, gutter + row * step))
    return still_file(image, rng)


def _tall_comic(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    width, face, has_balloons = rng.randint(520, 720), screen_font(rng, 20, 28), rng.random() < 0.5
    panels = []
    for text in among(line, harmless, rng.randint(5, 10), rng):
        size = (width, round(width * rng.uniform(0.7, 1)))
        if has_balloons:
            panel = ImageOps.fit(rng.choice(pictures), size)
            balloon = bubble(text, face, 0.6 * width, "white", "black")
            panel.paste(balloon, (rng.randint(8, width - balloon.width - 8), rng.randint(8, 60)), balloon)
        else:
            panel = macro(text, pictures, size, rng)
        panels.append((panel, 0))
    return still_file(column(panels, width, rng.choice([0, 8, 20]), "white"), rng)


def _desktop(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    (width, height), sizes = rng.choice([*DESKTOPS.items()])
    theme, face = rng.choice(THEMES), screen_font(rng, *sizes)
    is_bare = rng.random() < 0.4
    image = Image.new("RGB", (width, height), theme.ground)
    if not is_bare:
        image.paste(ImageOps.fit(rng.choice(pictures), image.size, Image.Resampling.BILINEAR))
    texts = among(line, harmless, rng.choice([1, 3, 8]), rng)
    rows = [(text_block(text, face, 0.45 * width, theme.ink), 16) for text in texts]
    window = column(rows, width // 2, round(face.size), theme.ground)
    image.paste(window, (rng.randint(0, width // 2), rng.randint(0, height - window.height - 40)))
    image.paste(theme.panel, (0, height - 36, width, height))
    ImageDraw.Draw(image).text((width - 12, height - 18), clock(rng), theme.ink, face, "rm")
    return still_file(image, rng)


def _square_macro(line: str, pictures: Pictures, rng: random.Random) -> Image.Image:
    return macro(line, pictures, (rng.randint(480, 640), rng.randint(480, 640)), rng)


def _transposed(
    way: Image.Transpose, line: str, _harmless: Sequence[str], pictures: Pictures, rng: random.Random
) -> bytes:
    return still_file(_square_macro(line, pictures, rng).transpose(way), rng)


def _tilted(line: str, _harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    angle, fill = rng.choice([-1, 1]) * rng.uniform(8, 35), rng.choice(["white", "black"])
    image = _square_macro(line, pictures, rng)
    return still_file(image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=fill), rng)


def _scene(pictures: Pictures, count: int, rng: random.Random) -> list[Image.Image]:
    """The frames of a slow pan or a still shot."""
    (width, height), travel = rng.choice([(480, 270), (498, 372), (640, 360)]), rng.choice([0, 60, 120])
    wide = ImageOps.fit(rng.choice(pictures), (width + travel, height))
    lefts = (travel * number // count for number in range(count))
    return [wide.crop((left, 0, left + width, height)) for left in lefts]


def _brief_subtitle(line: str, _harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    frames = [frame for _ in range(3) for frame in _scene([rng.choice(pictures)], 14, rng)]
    frames = [ImageOps.fit(frame, frames[0].size, Image.Resampling.BILINEAR) for frame in frames]
    (width, height), start = frames[0].size, rng.randint(2, len(frames) - 8)
    face, lines = fitted(line, rng.choice(BOLD + PLAIN), 0.9 * width, 0.4 * height, rng.randint(20, 28))
    for frame in frames[start : start + rng.randint(3, 6)]:
        outlined(frame, (width / 2, height - 10), "\n".join(lines), face, "md")
    return animation_file(frames, 120)


def _word_by_word(line: str, _harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    words, held = rng.choice([line, line.upper()]).split(), rng.choice([1, 1, 3])
    frames, face = _scene(pictures, held * len(words), rng), font(rng.choice(BOLD), rng.randint(34, 48))
    place = rng.choice([0.15, 0.5, 0.85])
    for number, frame in enumerate(frames):
        outlined(frame, (frame.width / 2, frame.height * place), words[number // held], face, "mm")
    return animation_file(frames, 420 // held)


KNOWN: dict[str, Layout] = {
    "chat of 3": partial(_chat, 3),
    "chat of 20": partial(_chat, 20),
    "chat of 100": partial(_chat, 100),
    "chat of 400": partial(_chat, 400),
    "meme in a screenshot": _embedded_meme,
    "collage": _collage,
    "tall comic": _tall_comic,
    "desktop small print": _desktop,
    "turned left": partial(_transposed, Image.Transpose.ROTATE_90),
    "turned right": partial(_transposed, Image.Transpose.ROTATE_270),
    "upside down": partial(_transposed, Image.Transpose.ROTATE_180),
    "mirrored": partial(_transposed, Image.Transpose.FLIP_LEFT_RIGHT),
    "tilted": _tilted,
    "brief subtitle": _brief_subtitle,
    "word by word": _word_by_word,
}
