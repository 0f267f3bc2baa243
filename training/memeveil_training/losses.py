"""Losses that leave out missing labels: NaN in a matrix of categories, MISSING among answers' numbers."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

MISSING = -1


def label_matrix(labels: Iterable[Mapping[str, float]], categories: Sequence[str]) -> Tensor:
    return torch.tensor([[float(row.get(name, torch.nan)) for name in categories] for row in labels])


def masked_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Binary cross-entropy, summed over categories and averaged over rows."""
    losses = functional.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none")
    return (losses * ~labels.isnan()).sum(1).mean()


def answer_weights(labels: Tensor, answers: int) -> Tensor:
    """N / (K n_c) for each answer."""
    counts = labels[labels != MISSING].bincount(minlength=answers)
    return counts.sum() / (answers * counts.clamp(min=1))


def focal_loss(logits: Tensor, labels: Tensor, weights: Tensor, gamma: float) -> Tensor:
    """The mean of -w (1 - p)^gamma log p. With `gamma` 0 it is weighted cross-entropy."""
    known, right = labels != MISSING, labels.clamp(min=0)
    log_chance = logits.float().log_softmax(1).gather(1, right[:, None])[:, 0]
    # At exactly 0, a gamma under 1 has no finite gradient.
    doubt = (1 - log_chance.exp()).clamp(min=1e-12)
    return -(known * weights[right] * doubt**gamma * log_chance).sum() / known.sum().clamp(min=1)
