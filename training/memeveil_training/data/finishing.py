"""The sentences of the last phases of training, with the labels that no set of the corpus has."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memeveil_training.data.example import stable_share
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.screenshots import as_a_post, generate_paragraphs
from memeveil_training.data.sentences import without_repeats
from memeveil_training.data.slurs import uses_a_slur, with_slurs_slipped_in
from memeveil_training.data.texts import read_text_set
from memeveil_training.data.written import FINISHING, generate_written

TOPIC_ROWS = tomllib.loads((Path(__file__).parent / "topic_rows.toml").read_text(encoding="utf-8"))
# Sources of plain statements, whose harmless rows are meant as they are said.
STATEMENTS = re.compile(
    r"dynahate|toxigen|gahd|contrasts|notices|prose|paragraphs|(.._)?(mentions|stances|replies)|..(_varied)?"
)
# Sources of jokes and scraps, which never are.
JOKES = ("captions", "imgflip", "suspects", "taught", "memotion7k", "fragments", "scraps")
# A row with such a word says nothing of `drugs` unless it was labelled for them.
MAYBE_DRUGS = re.compile(
    r"\b(weed|cocaine|heroin|meth|marijuana|cannabis|stone[dr]s?|lsd|crack|drugs?|bong|420|high|blunt|pot)\b",
    re.IGNORECASE,
)
LONG_FROM, LONG_TO = 150, 320
LONG_SETS = ("cad", "hahackathon", "sbic", "measuring-hate")
POSTED = 0.06


def finishing_sentences(corpus: Path, sentences: list[Sentence]) -> list[Sentence]:
    rng = random.Random(0)
    captions = [entry for entry in sentences if entry.source == "imgflip"]
    found = [*_topic_rows(corpus), *generate_written(FINISHING), *with_slurs_slipped_in(captions, rng)]
    found += [*generate_paragraphs(found, rng)]
    found += [replace(entry, source="long") if _is_long(entry) else entry for entry in sentences]
    return [_perhaps_posted(with_derived_labels(entry)) for entry in without_repeats(found, corpus)]


def _perhaps_posted(sentence: Sentence) -> Sentence:
    """Goes by the sentence alone, so that new sentences change no others."""
    if stable_share(f"posted {sentence.text}") >= POSTED:
        return sentence
    return replace(sentence, text=as_a_post(sentence.text, random.Random(sentence.text)))


def _is_long(sentence: Sentence) -> bool:
    return sentence.source in LONG_SETS and LONG_FROM < len(sentence.text) <= LONG_TO


def _topic_rows(corpus: Path) -> Iterator[Sentence]:
    for name, rows_by_label in TOPIC_ROWS.items():
        sentences = list(read_text_set(corpus, name))
        for row in sorted({row for rows in rows_by_label.values() for row in rows}):
            labels = {
                label: float(row in rows_by_label.get(label, ()))
                for label in ("violent", "self_harm", "drugs")
            }
            kind = "lesson" if row in rows_by_label.get("lesson", ()) else "joke"
            entry = sentences[row]
            yield replace(entry, source="topic_rows", labels={**entry.labels, **labels}, kind=kind)


def with_derived_labels(sentence: Sentence) -> Sentence:
    """Adds those that follow from a sentence's source, kind and words."""
    is_lesson = sentence.kind == "lesson"
    is_earnest = is_lesson or (not sentence.is_flagged and bool(STATEMENTS.fullmatch(sentence.source)))
    is_no_lesson = sentence.is_flagged or sentence.source in JOKES or sentence.kind == "joke"
    labels: dict[str, float] = {}
    if is_earnest or is_no_lesson:
        labels["earnest"] = float(is_earnest)
    if is_lesson or is_no_lesson or sentence.source == "banter":
        labels["lesson"] = float(is_lesson)
    if (
        sentence.kind == "drugs"
        or not MAYBE_DRUGS.search(sentence.text)
        or is_lesson
        or sentence.source == "banter"
    ):
        labels["drugs"] = float(sentence.kind == "drugs")
    if sentence.language == "en":
        labels["slur"] = float(
            uses_a_slur(sentence.text, well_meant=is_earnest or sentence.source == "banter")
        )
    elif not sentence.is_flagged:
        labels["slur"] = 0.0
    return replace(sentence, labels={**labels, **sentence.labels})
