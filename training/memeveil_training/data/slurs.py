"""Labels slurs by a word list, so that the language model learns them in any sentence and any spelling."""

import random
import re
from collections.abc import Iterator

from memeveil_training.data.grammar import Sentence

# These are blurred whoever says them, since an image does not tell who is speaking.
ALWAYS = (
    "nigger",
    "nigga",
    "niggah",
    "niggaz",
    "nigguh",
    "niglet",
    "kike",
    "wetback",
    "raghead",
    "towelhead",
)
# These have innocent senses, or are said with pride by those whom they were made to hurt.
WHEN_HOSTILE = (
    *(
        "faggot",
        "fag",
        "tranny",
        "trannie",
        "shemale",
        "dyke",
        "retard",
        "retarded",
        "mongoloid",
        "chink",
        "gook",
    ),
    *("spic", "beaner", "paki", "coon", "muzzie", "jigaboo", "darkie", "zipperhead"),
)
PERSON = re.compile(r"\b(?:guy|dude|bro|man|kid|boy|friend|teacher|idiot)(s?)\b", re.IGNORECASE)
SLIPPED_IN = 1600


def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words)})s?\b", re.IGNORECASE)


_ALWAYS, _WHEN_HOSTILE = _any_of(ALWAYS), _any_of(WHEN_HOSTILE)


def uses_a_slur(text: str, *, well_meant: bool) -> bool:
    return bool(_ALWAYS.search(text) or (_WHEN_HOSTILE.search(text) and not well_meant))


def with_slurs_slipped_in(captions: list[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """Puts a slur for a person in harmless captions. The corpus's slurs nearly all stand in rants."""
    about_people = [entry for entry in captions if PERSON.search(entry.text)]
    for entry in rng.sample(about_people, min(len(about_people), SLIPPED_IN)):
        slur = rng.choice(rng.choice([ALWAYS[:2], ALWAYS, WHEN_HOSTILE]))
        text = PERSON.sub(rf"{slur}\1", entry.text, count=1)
        yield Sentence("slurs", text, entry.split, {"offensive": 1.0})
