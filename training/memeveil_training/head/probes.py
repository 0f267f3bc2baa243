"""The head's fitted parts, each a logistic regression on the picture's embedding."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from memeveil_training.data.corpus import Corpus
from memeveil_training.data.example import Example
from memeveil_training.data.reposts import on_one_side, repost_groups
from memeveil_training.encoders import Encoders

HARM_C_MEMES, ORDINARY_IMAGES = 500, 400


@dataclass(frozen=True)
class Probes:
    """Each is one row of slopes and an offset."""

    harmful: np.ndarray
    meme: np.ndarray
    cover: np.ndarray
    logo: np.ndarray


def fit_probes(corpus: Corpus, encoders: Encoders) -> Probes:
    cover, logo = (_of_kind(kind, corpus, encoders) for kind in ("covers", "logos"))
    return Probes(_harmful(corpus, encoders), _meme(corpus, encoders), cover, logo)


def _line(model: LogisticRegression) -> np.ndarray:
    return np.column_stack([model.coef_, model.intercept_])


def _harmful(corpus: Corpus, encoders: Encoders) -> np.ndarray:
    """Learns Harm-C's label from the picture, leaving out reposts of its other splits."""
    memes = corpus.sample("harm-c", "train", HARM_C_MEMES)
    memes += [*corpus.sample("harm-c", "validation"), *corpus.sample("harm-c", "test")]
    groups = repost_groups([entry.text for entry in memes], encoders.pictures(memes))
    kept = on_one_side(groups, [entry.split for entry in memes])
    rows = [entry for entry, keep in zip(memes, kept, strict=True) if keep and entry.split == "train"]
    rows += corpus.sample("ordinary", "train", ORDINARY_IMAGES)
    labels = [entry.labels["harmful"] for entry in rows]
    return _line(LogisticRegression(C=5, max_iter=300).fit(encoders.pictures(rows), labels))


def _meme(corpus: Corpus, encoders: Encoders) -> np.ndarray:
    """Learns whether a picture is a meme at all. Blank templates and screenshots could be either."""
    rows = [entry for entry in _training_images(corpus) if entry.kind not in ("templates", "screenshots")]
    labels = [entry.role == "meme" or entry.kind == "programming-memes" for entry in rows]
    return _line(LogisticRegression(C=10, max_iter=300).fit(encoders.pictures(rows), labels))


def _of_kind(kind: str, corpus: Corpus, encoders: Encoders) -> np.ndarray:
    """Learns whether a picture is that kind of ordinary image."""
    rows = _training_images(corpus)
    labels = [entry.kind == kind for entry in rows]
    return _line(LogisticRegression(C=100, max_iter=300).fit(encoders.pictures(rows), labels))


def _training_images(corpus: Corpus) -> list[Example]:
    return [
        *corpus.sample("harm-c", "train", HARM_C_MEMES),
        *corpus.sample("ordinary", "train", ORDINARY_IMAGES),
    ]
