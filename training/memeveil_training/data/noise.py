"""Spoils a sentence as OCR does, as a screenshot does, or as someone does who hopes to slip past a filter."""

import random
import re
import unicodedata
from collections.abc import Callable

MISREAD = {"o": "0", "l": "i", "i": "l", "m": "n", "e": "c", "s": "5", "u": "v", "g": "c", "t": "i", "d": "o"}
LEET = str.maketrans("aeios", "43105")
WATERMARKS = (
    *("imgflip.com", "memegenerator.net", "made with mematic", "9gag.com", "@memes_daily", "ifunny.co"),
    *("quickmeme.com", "1.2k", "like reply share", "delivered", "seen", "twitter for iphone", "284 retweets"),
)
NAMES = (
    *("emma", "liam", "noah", "olivia", "jake", "mia", "sam", "chloe", "tyler", "zoe", "mum", "dad", "alex"),
    *("aisha", "mohammed", "priya", "wei", "jamal", "sofia", "diego", "moshe", "anonymous", "unknown", "me"),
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
    _drop_letter,
    _swap_letters,
    _swap_letters,
    _disguise_letter,
    lambda word, _rng: word.translate(LEET),
    lambda word, _rng: " ".join(word),
]


def without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("ß", "ss"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _with_clutter(text: str, rng: random.Random) -> str:
    time = f"{rng.randint(1, 23)}:{rng.randrange(60):02}{rng.choice(['', '', ' pm', ' am'])}"
    name, mark = rng.choice(NAMES), rng.choice(WATERMARKS)
    return rng.choice(
        [f"{text} {mark}", f"{text} {time}", f"{name} {text}", f"{name}: {text}", f"{name} {time} {text}"]
    )


def spoil(text: str, rng: random.Random) -> str:
    words = text.lower().split()
    long_words = [index for index, word in enumerate(words) if len(word) >= 4 and word.isascii()]
    if long_words and rng.random() < 0.25:
        index = rng.choice(long_words)
        words[index] = rng.choice(TRICKS)(words[index], rng)
    if len(words) > 2 and rng.random() < 0.12:
        index = rng.randrange(len(words) - 1)
        words[index : index + 2] = [words[index] + words[index + 1]]
    spoiled = " ".join(words)
    if rng.random() < 0.3:
        spoiled = re.sub(r"[.,!\"]", "", spoiled)
    if rng.random() < 0.35:
        spoiled = without_accents(spoiled)
    return _with_clutter(spoiled, rng) if rng.random() < 0.1 else spoiled
