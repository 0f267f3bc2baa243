"""Losses over label matrices in which NaN means that a source does not label that category."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional


def label_matrix(labels: Iterable[Mapping[str, float]], categories: Sequence[str]) -> Tensor:
    return torch.tensor([[float(row.get(name, torch.nan)) for name in categories] for row in labels])


def class_weights(labels: Tensor) -> Tensor:
    """N / (K n_c) for each label, counted in its own column. A missing label weighs nothing."""
    known = ~labels.isnan()
    positive = labels.nan_to_num()
    total, positives = known.sum(0), positive.sum(0)
    weights = positive / positives.clamp(min=1) + (1 - positive) / (total - positives).clamp(min=1)
    return known * weights * total / 2


def masked_cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Binary cross-entropy, summed over categories and averaged over rows."""
    losses = functional.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none")
    return (losses * weights * ~labels.isnan()).sum(1).mean()
