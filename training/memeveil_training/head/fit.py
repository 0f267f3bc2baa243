"""Fits the head on cached features, and calibrates it on scores from outside its training folds."""

from dataclasses import dataclass

import numpy as np
import torch
from rich.progress import track
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from memeveil.models.manifest import OperatingPoint
from memeveil_training.data.counterfactuals import Counterfactuals
from memeveil_training.data.example import CATEGORIES
from memeveil_training.data.grammar import Sentence
from memeveil_training.head.labels import labels_and_weights
from memeveil_training.head.model import Head, Inputs, Sight
from memeveil_training.head.prior import Prior, hostile_direction
from memeveil_training.head.thresholds import operating_points
from memeveil_training.losses import masked_cross_entropy
from memeveil_training.table import Encoders, Table

# The paper's batch of 32 at a rate of 1e-4, both times four: fewer steps suit a CPU.
BATCH = 128
RATE = 4e-4
WEIGHT_DECAY = 1e-4
EPOCHS = 4
RIDGE = 5.0
RIDGE_OTHER_WEIGHT = 0.15
# Ridge regression aims at plus or minus this, to be on the scale of the network's log-odds.
RIDGE_TARGET = 2.5
FOLDS = 3
BOTH = Sight()


@dataclass(frozen=True)
class Aids:
    """What a head learns from beside its table. No set of memes goes into either."""

    counterfactuals: Counterfactuals
    hostile: np.ndarray

    @classmethod
    def of(cls, sentences: list[Sentence], encoders: Encoders) -> "Aids":
        return cls(Counterfactuals(sentences, encoders), hostile_direction(encoders))


def inputs_of(table: Table) -> Inputs:
    return {name: torch.tensor(matrix, dtype=torch.float32) for name, matrix in table.features.items()}


@torch.no_grad()
def logits_of(head: Head, table: Table) -> Tensor:
    logits: Tensor = head(inputs_of(table))
    return logits


def fit_head(table: Table, aids: Aids, sight: Sight = BOTH) -> Head:
    torch.manual_seed(0)
    rows = table + aids.counterfactuals.over(table, seed=0)
    inputs, (labels, weights, given) = inputs_of(rows), labels_and_weights(rows)
    memes = inputs_of(table[table.where(role="meme")])
    head = Head(inputs, sight, Prior(aids.hostile, memes, [sight.picture, sight.words, sight.words]))
    steps = len(rows) // BATCH
    optimizer = torch.optim.AdamW(head.parameters(), RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, EPOCHS * steps // 10, EPOCHS * steps)
    for epoch in range(EPOCHS):
        inputs["picture"][len(table) :] = inputs_of(aids.counterfactuals.over(table, seed=epoch))["picture"]
        for batch in torch.randperm(len(rows))[: steps * BATCH].view(steps, BATCH):
            logits = head.network_logits({name: matrix[batch] for name, matrix in inputs.items()})
            masked_cross_entropy(logits, labels[batch], weights[batch]).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    _fit_linear_path(head.eval(), inputs, labels, given)
    return head


@torch.no_grad()
def _fit_linear_path(head: Head, inputs: Inputs, labels: Tensor, given: Tensor) -> None:
    features = head.linear_features(inputs)
    for column in head.linear_share.nonzero().flatten().tolist():
        known = ~labels[:, column].isnan()
        rows, targets = features[known], RIDGE_TARGET * (2 * labels[known, column] - 1)
        weighted = rows.T * torch.where(given[known, column], 1, RIDGE_OTHER_WEIGHT)
        penalty = RIDGE * torch.eye(features.shape[1])
        head.linear[:, column] = torch.linalg.solve(weighted @ rows + penalty, weighted @ targets)


def calibrated_head(table: Table, aids: Aids) -> tuple[Head, list[OperatingPoint]]:
    """Trains on the training split. Validation and out-of-fold scores set the scale and thresholds."""
    table = table[~table.where(split="test")]
    training = table.where(split="train")
    logits = torch.zeros(len(table), len(CATEGORIES))
    for fold in track(range(FOLDS + 1), "head"):
        held_out = training & (table.groups % FOLDS == fold) if fold < FOLDS else ~training
        head = fit_head(table[training & ~held_out], aids)
        logits[held_out] = logits_of(head, table[held_out])

    for column, category in enumerate(CATEGORIES):
        labels = table.labels(category)
        known = ~np.isnan(labels) & ~table.where(role="ordinary")
        if len(set(labels[known])) == 2:
            platt = LogisticRegression().fit(logits[known, column, None], labels[known])
            head.slope[column], head.offset[column] = platt.coef_.item(), platt.intercept_.item()
    return head, operating_points(table, (logits * head.slope + head.offset).sigmoid().numpy())
