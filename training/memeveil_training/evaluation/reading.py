"""How well captions are read: word F1 on real image macros whose text their publishers supply."""

import re
from collections import Counter
from pathlib import Path

from memeveil_training.data.example import Example, Split, stable_share
from memeveil_training.data.memes import READERS

SOURCES = ("harm-c", "religious-hate")
FEWEST_WORDS, MOST_WORDS = 4, 30
# A meme generator's watermark, which some of the supplied texts have and others leave out.
WATERMARK = re.compile(r"\S*\w\.\s?(com|net|org)\b\S*", re.IGNORECASE)


def caption_words(text: str) -> list[str]:
    """The words that count: in lower case, without apostrophes or watermarks."""
    return re.findall(r"\w+", re.sub("['\u2019]", "", WATERMARK.sub(" ", text)).lower())


def is_macro(text: str) -> bool:
    """Goes by the supplied text alone, so that what the OCR finds hard is not left out."""
    return WATERMARK.sub(" ", text).isupper() and FEWEST_WORDS <= len(caption_words(text)) <= MOST_WORDS


def image_macros(corpus: Path, split: Split) -> list[Example]:
    """Returns a split's macros, each text once, in an order of which any start is a fair sample."""
    memes = (entry for source in SOURCES for entry in READERS[source](corpus / source))
    macros = {
        tuple(caption_words(entry.text)): entry
        for entry in memes
        if entry.split == split and is_macro(entry.text) and entry.path.is_file()
    }
    return sorted(macros.values(), key=lambda entry: stable_share(entry.path.name))


def word_f1(read: str, known: str) -> float:
    """Compares the two as bags of words."""
    ours, theirs = Counter(caption_words(read)), Counter(caption_words(known))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
