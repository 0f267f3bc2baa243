"""How well captions are read: word F1 on real image macros whose text their publishers supply."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from memeveil_training.data.example import Example, Split, stable_share
from memeveil_training.data.memes import READERS
from memeveil_training.evaluation.context import Evaluation
from memeveil_training.figures import mean_of, share
from memeveil_training.markdown import Section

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


def reading(run: Evaluation) -> list[Section]:
    for source in SOURCES:
        run.require(source)
    macros = run.sample(image_macros(run.corpus, run.split), lambda entry: entry.path.name)
    outcomes = run.judged("image macros", macros, ["balanced"]).at("balanced")
    scores = np.array(
        [word_f1(each.caption, entry.text) for each, entry in zip(outcomes, macros, strict=True)]
    )
    method = (
        f"The memes of Harm-C and the religious set whose supplied text is {FEWEST_WORDS} to {MOST_WORDS} "
        "words, all in capitals. Case, punctuation and watermarks do not count. The supplied texts have "
        "errors of their own, and Harm-C's are themselves the output of an OCR, so no reader would reach 1."
    )
    sources = np.array([entry.source for entry in macros])
    groups = {"**Both**": scores, **{source: scores[sources == source] for source in SOURCES}}
    rows: list[list[object]] = [
        [name, len(each), mean_of(each), share(each == 1)] for name, each in groups.items()
    ]
    return [Section("Reading", method, ["", "Image macros", "Mean word F1", "Every word as supplied"], rows)]
