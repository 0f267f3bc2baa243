"""Logistic regression over the towers' embeddings and the default pack's own scores."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from memeveil.judge.evidence import Evidence

# By stage: the embeddings are unit vectors, and log-odds are several times larger.
EMPHASIS = {"picture": 1.0, "caption": 0.6, "head": 0.15}
SCORE_MARGIN = 1e-4
# The inverse of the penalty. Out-of-fold loss chooses.
FREEDOMS = (1.0, 10.0, 100.0)

Folds = list[tuple[np.ndarray, np.ndarray]]


def features_of(evidence: Evidence) -> np.ndarray:
    """own/export.py does the same in ONNX. An animation is the mean of its frames."""
    scores = np.clip(list(evidence.scores.categories.values()), SCORE_MARGIN, 1 - SCORE_MARGIN)
    parts = {name: rows.astype(np.float32).mean(axis=0) for name, rows in evidence.embeddings.items()}
    parts["head"] = np.log(scores / (1 - scores))
    return np.concatenate([parts[name] * emphasis for name, emphasis in EMPHASIS.items()])


@dataclass(frozen=True)
class Probe:
    # A column for each category.
    weights: np.ndarray
    offsets: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(1 / (1 + np.exp(-(features @ self.weights + self.offsets))))


def fit_probe(features: np.ndarray, labels: np.ndarray, folds: Folds) -> tuple[Probe, np.ndarray]:
    """Also returns each row's scores from a fit that did not see it. A column is a category."""
    models, unseen = [], []
    for column in labels.T:
        tried = {freedom: _out_of_fold(features, column, folds, freedom) for freedom in FREEDOMS}
        best = min(tried, key=lambda freedom: log_loss(column, tried[freedom]))
        models.append(_fitted(features, column, best))
        unseen.append(tried[best])
    weights = np.stack([model.coef_[0] for model in models], axis=1)
    return Probe(weights, np.array([model.intercept_[0] for model in models])), np.stack(unseen, axis=1)


def _fitted(features: np.ndarray, column: np.ndarray, freedom: float) -> LogisticRegression:
    return LogisticRegression(C=freedom, max_iter=1000).fit(features, column)


def _out_of_fold(features: np.ndarray, column: np.ndarray, folds: Folds, freedom: float) -> np.ndarray:
    scores = np.zeros(len(column))
    for seen, unseen in folds:
        scores[unseen] = _fitted(features[seen], column[seen], freedom).predict_proba(features[unseen])[:, 1]
    return scores
