"""How well one question is answered."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from sklearn.metrics import roc_auc_score

from memeveil_training.data.questions import Tasks
from memeveil_training.losses import MISSING
from memeveil_training.systems.recipe import Metric

MATCHING_STEPS = 300


class Metrics(Struct, frozen=True):
    """Precision, recall and AUROC are means over the answers. The confusion's rows are the truth."""

    accuracy: float
    precision: float
    recall: float
    macro_f1: float
    weighted_f1: float
    auroc: float
    confusion: list[list[int]]


def measure(labels: np.ndarray, chances: np.ndarray) -> Metrics:
    labels, chances = labels[labels != MISSING], chances[labels != MISSING]
    confusion = np.zeros((chances.shape[1],) * 2, int)
    np.add.at(confusion, (labels, chances.argmax(axis=1)), 1)
    right, true, said = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    f1, occurs = 2 * right / np.maximum(true + said, 1), true + said > 0
    return Metrics(
        float(right.sum() / true.sum()),
        float((right / np.maximum(said, 1))[occurs].mean()),
        float((right / np.maximum(true, 1))[occurs].mean()),
        float(f1[occurs].mean()),
        float(f1 @ true / true.sum()),
        float(
            np.mean([roc_auc_score(labels == answer, chances[:, answer]) for answer in np.flatnonzero(true)])
        ),
        confusion.tolist(),
    )


def majority_baseline(training: np.ndarray, labels: np.ndarray, answers: int) -> Metrics:
    commonest = np.bincount(training[training != MISSING]).argmax()
    return measure(labels, np.eye(answers)[np.full(len(labels), commonest)])


def task_scores(metrics: Mapping[str, Metrics], tasks: Tasks, metric: Metric) -> dict[str, float]:
    """A task with several questions scores their mean, as Memotion's do."""
    return {
        name: float(np.mean([getattr(metrics[question.name], metric) for question in task]))
        for name, task in tasks.items()
    }


def matching_offsets(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """What to add to the logits so that each answer is given about as often as it is true."""
    logits, labels = logits[labels != MISSING], labels[labels != MISSING]
    answers, offsets = logits.shape[1], -logits.mean(axis=0)
    true, spread = np.bincount(labels, minlength=answers), (logits + offsets).std()
    for step in np.geomspace(spread + 1e-6, (spread + 1e-6) / 30, MATCHING_STEPS):
        said = np.bincount((logits + offsets).argmax(axis=1), minlength=answers)
        offsets += step * (true - said) / len(labels)
    return np.asarray(offsets)
