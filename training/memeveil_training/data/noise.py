"""Spoils a sentence as OCR does, or as someone does who hopes to slip past a filter."""

import random
import re
from collections.abc import Callable

MISREAD = {"o": "0", "l": "i", "i": "l", "m": "n", "e": "c", "s": "5", "u": "v", "g": "c", "t": "i", "d": "o"}
LEET = str.maketrans("aeios", "43105")
CLUTTER = (
    "imgflip.com",
    "memegenerator.net",
    "made with mematic",
    "9gag.com",
    "@memes_daily",
    "12:40 pm",
    "1.2k",
)


def _drop_letter(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word))
    return word[:at] + word[at + 1 :]


def _swap_letters(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _disguise_letter(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word))
    return word[:at] + rng.choice([word[at].translate(LEET), MISREAD.get(word[at], "*")]) + word[at + 1 :]


TRICKS: list[Callable[[str, random.Random], str]] = [
    _drop_letter,
    _swap_letters,
    _disguise_letter,
    lambda word, _rng: word.translate(LEET),
    lambda word, _rng: " ".join(word),
]


def spoil(text: str, rng: random.Random) -> str:
    words = text.lower().split()
    long_words = [index for index, word in enumerate(words) if len(word) >= 4]
    if long_words and rng.random() < 0.3:
        index = rng.choice(long_words)
        words[index] = rng.choice(TRICKS)(words[index], rng)
    if len(words) > 2 and rng.random() < 0.15:
        index = rng.randrange(len(words) - 1)
        words[index : index + 2] = [words[index] + words[index + 1]]
    spoiled = " ".join(words)
    if rng.random() < 0.3:
        spoiled = re.sub(r"[.,!\"]", "", spoiled)
    return f"{spoiled} {rng.choice(CLUTTER)}" if rng.random() < 0.08 else spoiled
