"""Which sentences the language model learns from, and in what order."""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from memeveil_training.data.corpus import Corpus
from memeveil_training.data.example import stable_share
from memeveil_training.data.finishing import with_derived_labels
from memeveil_training.data.grammar import EXCUSES, Sentence
from memeveil_training.data.noise import spoil
from memeveil_training.data.sentences import without_repeats
from memeveil_training.data.suspects import most_suspect
from memeveil_training.data.texts import UNLABELLED_SETS, read_text_set
from memeveil_training.language.fit import Course
from memeveil_training.language.phases import (
    BROAD,
    DISTILLING,
    DRILLING,
    FINISHING,
    LIKE_MEMES,
    REASSURING,
    TEACHING,
    WITH_WRITTEN,
    Phase,
)
from memeveil_training.language.teacher import labelled_by_teacher

# Cost grows with length, and captions are short.
MOST_CHARACTERS = {"zh": 45}
USUAL_MOST_CHARACTERS = 150
OF_ANY_LENGTH = ("long", "paragraphs")
TRANSFERRED = 48_000


def curriculum(corpus: Corpus, cache: Path) -> Course:
    """Gives all that the language model learns from. That trains the teacher, unless `cache` has it."""
    teaching = lessons(corpus.finishing_sentences, [TEACHING])
    taught = map(with_derived_labels, labelled_by_teacher(teaching, _transfer_set(corpus), cache))
    return spoiled(
        [
            *lessons(corpus.sentences, [BROAD, WITH_WRITTEN, LIKE_MEMES]),
            *lessons([*corpus.finishing_sentences, *taught], [DISTILLING, DRILLING, FINISHING, REASSURING]),
        ]
    )


def _transfer_set(corpus: Corpus) -> list[Sentence]:
    """Picks the unlabelled training captions and jokes that look least innocent. The rest teach little."""
    found = [entry for name in UNLABELLED_SETS for entry in read_text_set(corpus.folder, name)]
    unique = without_repeats([*corpus.sentences, *found], corpus.folder)[len(corpus.sentences) :]
    short = [entry for entry in unique if entry.split == "train" and _is_short(entry)]
    return [replace(entry, source="taught") for entry in most_suspect(short, corpus.sentences, TRANSFERRED)]


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.text) <= MOST_CHARACTERS.get(sentence.language, USUAL_MOST_CHARACTERS)


def _with_implied_labels(sentence: Sentence) -> Sentence:
    """What a set calls harmless is hardly ever about self-harm or gore."""
    if any(value for name, value in sentence.labels.items() if name not in EXCUSES):
        return sentence
    return replace(sentence, labels={"self_harm": 0, "violent": 0, "gore": 0, **sentence.labels})


def lessons(sentences: list[Sentence], phases: list[Phase]) -> Course:
    """Gives each phase with its rows. A phase goes on through a source from where the last one stopped."""
    pools: dict[tuple[str, bool], list[Sentence]] = defaultdict(list)
    for entry in sorted(sentences, key=lambda entry: stable_share(f"order {entry.text}")):
        if entry.split == "train" and (_is_short(entry) or entry.source in OF_ANY_LENGTH):
            pools[entry.source, entry.is_flagged].append(entry)
    used: dict[tuple[str, bool], int] = defaultdict(int)
    course = []
    for phase in phases:
        rows = []
        for source, counts in phase.rows.items():
            for flagged, count in zip((True, False), counts, strict=True):
                pool, start = pools[source, flagged], used[source, flagged]
                rows += [pool[index % len(pool)] for index in range(start, start + count)]
                used[source, flagged] += count
        course.append((phase, [*map(_with_implied_labels, rows)]))
    return course


def spoiled(course: Course) -> Course:
    return [
        (phase, [replace(row, text=spoil(row.text, rng)) for row in rows])
        for number, (phase, rows) in enumerate(course)
        for rng in [random.Random(number)]
    ]
