"""The corpus's unlabelled captions and jokes: a few that the project labelled, and the plainest."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from memeveil_training.data.example import stable_share
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.texts import SET_LABELS, read_text_set

SUSPECTS = tomllib.loads((Path(__file__).parent / "suspects.toml").read_text(encoding="utf-8"))
JUDGED = ("hate", "bullying", "self_harm", "sexual", "violent")
TEACHING_SETS = ("captions", "sbic", "hahackathon")
SAMPLED_SHARE = 0.1
# A caption is presumed harmless if an n-gram classifier gives it less than this chance of any label.
PLAINLY_HARMLESS = 0.2


def read_suspects(corpus: Path) -> Iterator[Sentence]:
    for name, rows_by_label in SUSPECTS.items():
        sentences = list(read_text_set(corpus, name))
        for row in sorted({row for rows in rows_by_label.values() for row in rows}):
            labels = {label: float(row in rows_by_label.get(label, ())) for label in JUDGED}
            labels["hate"] = max(labels["hate"], 0.5 * (row in rows_by_label["borderline"]))
            yield replace(sentences[row], source="suspects", labels=labels)


def _suspicion(sentences: list[Sentence], labelled: list[Sentence]) -> list[float]:
    """Gives each sentence an n-gram classifier's chance that it has any label."""
    known = [entry for entry in labelled if entry.source in TEACHING_SETS and entry.split == "train"]
    classifier = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(C=4, solver="liblinear", random_state=0),
    ).fit([entry.text for entry in known], [entry.is_flagged for entry in known])
    return list(classifier.predict_proba([entry.text for entry in sentences])[:, 1])


def most_suspect(sentences: list[Sentence], labelled: list[Sentence], count: int) -> list[Sentence]:
    chances = _suspicion(sentences, labelled)
    return [sentences[at] for at in sorted(range(len(sentences)), key=lambda at: -chances[at])[:count]]


def presumed_harmless(corpus: Path, labelled: list[Sentence]) -> Iterator[Sentence]:
    """The labelled captions were picked by keyword, so they lack the everyday ones."""
    sample = [entry for entry in read_text_set(corpus, "imgflip") if stable_share(entry.text) < SAMPLED_SHARE]
    for entry, chance in zip(sample, _suspicion(sample, labelled), strict=True):
        if chance < PLAINLY_HARMLESS:
            yield replace(entry, labels={name: 0.0 for name in SET_LABELS if name != "offensive"})
