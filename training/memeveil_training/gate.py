"""The gate: a small network's glance and the language branch, fitted to the head's own scores."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn

from memeveil.judge import gate as rule
from memeveil.models.executor import output_of
from memeveil.models.manifest import Gate, Output, Stage
from memeveil.models.pack import Pack
from memeveil.models.session import Session
from memeveil.policy.profile import PRESETS
from memeveil_training.data.corpus import Corpus
from memeveil_training.export.graph import export_graph
from memeveil_training.export.tower import export_tower
from memeveil_training.features import Features
from memeveil_training.language.model import TEXT_CATEGORIES
from memeveil_training.table import Encoders, Table

GLANCE = "timm/tf_efficientnetv2_b0.in1k"
GLANCE_SIZE = 160
# The head follows the language branch only once that is sure, so its logits also count above these.
BENDS = (-3.0, -1.0, 1.0)
RIDGE = 3000.0
# The margins, in standard deviations of the gate's error, are at least this.
LEAST_MARGIN = 2.0
# The share of the head's flags that it may clear, on validation.
MOST_LOST = 0.01


class Estimate(nn.Module):
    def __init__(self, glance: Tensor, language: Tensor, targets: Tensor) -> None:
        """A ridge regression onto log-odds."""
        super().__init__()
        features = self._features(glance, language)
        mean, gain = features.mean(0), 1 / (features.std(0) + 1e-3)
        gain[: len(TEXT_CATEGORIES) * len(BENDS)] *= 30  # These few are hardly penalized.
        standard = ((features - mean) * gain).double()
        penalty = RIDGE * torch.eye(len(gain))
        slopes = torch.linalg.solve(
            standard.T @ standard + penalty, standard.T @ (targets - targets.mean(0)).double()
        )
        self.weights = nn.Buffer(gain[:, None] * slopes.float())
        self.offsets = nn.Buffer(targets.mean(0) - mean @ self.weights)

    def forward(self, glance: Tensor, language: Tensor) -> Tensor:
        """A row for each of the caption's windows."""
        features = self._features(glance.expand(language.shape[0], -1), language)
        return torch.sigmoid(features @ self.weights + self.offsets)

    @staticmethod
    def _features(glance: Tensor, language: Tensor) -> Tensor:
        bends = [(language[:, : len(TEXT_CATEGORIES)] - bend).relu() for bend in BENDS]
        return torch.cat([*bends, glance.relu().sqrt(), language], dim=1)


def export_glance(folder: Path) -> Stage:
    from memeveil_training.export.encoders import convolutional_tower

    return export_tower(
        convolutional_tower(GLANCE, GLANCE_SIZE, pooled=True, erase_text=False), folder, "glance"
    )


def outputs_of(runner: Session, table: Table) -> np.ndarray:
    rows = ({name: matrix[[row]] for name, matrix in table.features.items()} for row in range(len(table)))
    return np.concatenate([output_of(runner.run(row)) for row in rows])


def unread(table: Table, encoders: Encoders) -> Table:
    """The same pictures with no caption."""
    empty = {name: row.repeat(len(table), axis=0) for name, row in encoders.read_texts([""]).items()}
    return replace(table, features=table.features | empty)


def is_cleared(estimates: np.ndarray, margins: np.ndarray, thresholds: Mapping[str, float]) -> np.ndarray:
    """`estimates` are the higher of those with the caption and without it, as in the daemon."""
    return np.asarray((rule.shifted(estimates, margins) < [*thresholds.values()]).all(axis=1))


def fit_gate(pack: Pack, glance: Stage, corpus: Corpus) -> Gate:
    features = Features(corpus.cache, pack.folder)
    encoders = Encoders(pack.manifest.ocr, [*pack.manifest.stages, glance], features)
    table, head = corpus.gate_table(encoders), features.session(pack.manifest.stages[-1])
    training, validation = (table[table.where(split=split)] for split in ("train", "validation"))
    # Any caption on any picture is one more example, since the head can score it.
    others = training[np.random.default_rng(0).permutation(len(training))]
    swapped = replace(
        training, features=others.features | {name: training.features[name] for name in ("picture", "glance")}
    )
    rows = training + unread(training, encoders) + swapped
    inputs = {name: torch.tensor(rows.features[name]) for name in ("glance", "language")}
    model = Estimate(**inputs, targets=torch.tensor(_log_odds(outputs_of(head, rows))))
    sample, windows = (
        {"glance": inputs["glance"][:1], "language": inputs["language"][:2]},
        torch.export.Dim("windows", min=1),
    )
    graph = export_graph(model, sample, pack.folder / "gate.onnx", dynamic_shapes=[None, {0: windows}])
    stage = Stage("gate", graph, {name: Output(name) for name in inputs})

    scores, gate = outputs_of(head, validation), features.session(stage)
    estimates = outputs_of(gate, validation)
    errors = (_log_odds(scores) - _log_odds(estimates)).std(axis=0)
    highest = np.maximum(estimates, outputs_of(gate, unread(validation, encoders)))
    margins = _safe_margins(highest, scores, errors, [pack.thresholds(rate) for rate in PRESETS.values()])
    return Gate(
        [glance, stage],
        dict(zip(pack.manifest.categories, margins.astype(float).round(2).tolist(), strict=True)),
    )


def _safe_margins(
    estimates: np.ndarray, scores: np.ndarray, errors: np.ndarray, presets: list[dict[str, float]]
) -> np.ndarray:
    """The narrowest that keep within MOST_LOST at every preset."""
    margins = LEAST_MARGIN * errors
    for thresholds in presets:
        flagged = (scores >= [*thresholds.values()]).any(axis=1)
        while is_cleared(estimates[flagged], margins, thresholds).mean() > MOST_LOST:
            margins = margins + 0.1 * errors
    return np.asarray(margins)


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return np.asarray(logit(scores.clip(1e-5, 1 - 1e-5)), np.float32)
