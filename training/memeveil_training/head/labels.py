"""The labels that the head is fitted to, and how much each counts."""

import torch
from torch import Tensor

from memeveil_training.data.example import CATEGORIES, Example
from memeveil_training.losses import class_weights, label_matrix
from memeveil_training.table import Table

# Beside a label that people gave to a real meme.
OTHER_WEIGHT = 0.3


def with_implied(example: Example) -> dict[str, float]:
    """Without these, a category would be free to fire on every set of memes that does not label it."""
    implied = {}
    if example.harmless:
        implied = {"harmful": 0.0} | ({"hate": 0.0, "bullying": 0.0} if example.role == "meme" else {})
    elif example.source == "harm-c" and example.names_a_politician and example.kind != "community":
        implied = {"hate": 0.0, "bullying": 0.0}  # Mocking a public figure is neither.
    return implied | dict(example.labels)


def labels_and_weights(table: Table) -> tuple[Tensor, Tensor, Tensor]:
    """Also marks the labels that people gave to real memes, among which the classes are balanced."""
    labels = label_matrix(map(with_implied, table.examples), CATEGORIES)
    given = label_matrix(
        (entry.labels if entry.role == "meme" else {} for entry in table.examples), CATEGORIES
    )
    weights = torch.where(given.isnan(), OTHER_WEIGHT * ~labels.isnan(), class_weights(given))
    return labels, weights, ~given.isnan()
