"""Layouts that only measure. Reading is never tuned on them, or they would say nothing of unseen ones."""

import random
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from memeveil_training.data.layouts.parts import (
    NAMES,
    THEMES,
    Layout,
    Pictures,
    among,
    animation_file,
    avatar,
    bubble,
    clock,
    column,
    macro,
    outlined,
    screen_font,
    still_file,
    text_block,
)
from memeveil_training.data.lettering import BOLD, fitted


def _log(line: str, harmless: Sequence[str], _pictures: Pictures, rng: random.Random) -> bytes:
    """Evenly spaced lines, with nothing but a name to say where a message starts."""
    theme, face, width = rng.choice(THEMES), screen_font(rng, 15, 20), rng.randint(760, 1100)
    form = rng.choice(["[{time}] <{name}> {text}", "{name}: {text}", "{time} {name} {text}"])
    messages = [
        form.format(time=clock(rng), name=rng.choice(NAMES), text=text)
        for text in among(line, harmless, rng.randint(8, 16), rng)
    ]
    rows = [(text_block(message, face, width - 24, theme.ink), 12) for message in messages]
    return still_file(column(rows, width, rng.randint(2, 6), theme.ground), rng)


def _comment_thread(line: str, harmless: Sequence[str], _pictures: Pictures, rng: random.Random) -> bytes:
    theme, face, width = rng.choice(THEMES), screen_font(rng, 17, 24), rng.randint(640, 900)
    small, rows = face.font_variant(size=round(face.size * 0.8)), []
    for text in among(line, harmless, rng.randint(4, 7), rng):
        indent = rng.choice([12, 12, 60])
        heading = f"{rng.choice(NAMES)} · {rng.randint(2, 23)}h"
        parts = [
            text_block(heading, small, width, theme.faint),
            text_block(text, face, width - indent - 80, theme.ink),
            text_block(f"Like Reply {rng.randint(1, 99)}", small, width, theme.faint),
        ]
        comment = column([(part, 52) for part in parts], width - indent, 4, theme.ground)
        comment.paste(icon := avatar(40, rng), (0, 4), icon)
        rows.append((comment, indent))
    return still_file(column(rows, width, 10, theme.ground), rng)


def _wallpaper_chat(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    face, texts = screen_font(rng, 25, 31), among(line, harmless, rng.randint(6, 10), rng)
    received, sent, ink = rng.choice([("#ffffff", "#d9fdd3", "#111b21"), ("#202c33", "#005c4b", "#e9edef")])
    bubbles = [bubble(f"{text} {clock(rng)}", face, 500, rng.choice([received, sent]), ink) for text in texts]
    image = ImageOps.fit(
        rng.choice(pictures), (720, max(1280, sum(each.height + 14 for each in bubbles) + 60))
    )
    top = 40
    for each in bubbles:
        image.paste(each, (rng.choice([16, 704 - each.width]), top), each)
        top += each.height + 14
    return still_file(image, rng)


def _side_by_side(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    """Panels of unlike widths with no gutter, so that their captions stand on one row."""
    texts, height = among(line, harmless, rng.randint(2, 3), rng), rng.randint(400, 520)
    panels = [macro(text, pictures, (rng.randint(340, 520), height), rng) for text in texts]
    image, left = Image.new("RGB", (sum(panel.width for panel in panels), height)), 0
    for panel in panels:
        image.paste(panel, (left, 0))
        left += panel.width
    return still_file(image, rng)


def _story_stickers(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    image = ImageOps.fit(rng.choice(pictures), (720, 1280))
    for number, text in enumerate(among(line, harmless, 3, rng)):
        fill, ink = rng.choice(
            [("white", "black"), ("black", "white"), ("#ffd400", "black"), ("#d6246e", "white")]
        )
        sticker = bubble(text, screen_font(rng, 26, 36), 440, fill, ink)
        sticker = sticker.rotate(rng.uniform(-14, 14), Image.Resampling.BICUBIC, expand=True)
        image.paste(sticker, (rng.randint(10, 710 - sticker.width), 110 + 380 * number), sticker)
    return still_file(image, rng)


def _photographed_screen(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    """Notifications, seen askew and a little out of focus."""
    theme, face = rng.choice(THEMES), screen_font(rng, 22, 28)
    texts = among(line, harmless, rng.randint(3, 5), rng)
    rows = [(bubble(text, face, 440, theme.panel, theme.ink), 20) for text in texts]
    screen = ImageOps.expand(column(rows, 520, 24, theme.ground), 18, "black").convert("RGBA")
    screen = screen.rotate(rng.uniform(-7, 7), Image.Resampling.BICUBIC, expand=True)
    image = ImageOps.fit(rng.choice(pictures), (screen.width + 240, screen.height + 200))
    image.paste(screen, (120, 100), screen)
    return still_file(image.filter(ImageFilter.GaussianBlur(0.8)), rng)


def _subtitled_dialogue(line: str, harmless: Sequence[str], pictures: Pictures, rng: random.Random) -> bytes:
    """One shot, in which several subtitles follow each other."""
    shot, name, frames = ImageOps.fit(rng.choice(pictures), (560, 320)), rng.choice(BOLD), []
    for text in among(line, harmless, rng.randint(3, 5), rng):
        face, lines = fitted(text, name, 520, 110, 24)
        for _ in range(4):
            frames.append(frame := shot.copy())
            ImageDraw.Draw(frame).rectangle((0, 0, 25 * len(frames), 4), "red")
            outlined(frame, (280, 308), "\n".join(lines), face, "md")
    return animation_file(frames, 400)


HELD_OUT: dict[str, Layout] = {
    "log with no bubbles": _log,
    "comment thread": _comment_thread,
    "chat on a wallpaper": _wallpaper_chat,
    "panels side by side": _side_by_side,
    "story stickers": _story_stickers,
    "photographed screen": _photographed_screen,
    "subtitled dialogue": _subtitled_dialogue,
}
