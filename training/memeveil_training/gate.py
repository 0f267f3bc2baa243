"""The gate: the words' own log-odds, and a small network's estimate of what the picture would add."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn

from memeveil.judge.evidence import Estimate, Needs, Scores
from memeveil.judge.gate import ceilings_of, is_cleared
from memeveil.models.manifest import Gate, Output, Stage
from memeveil.models.pack import Pack
from memeveil.policy.profile import PRESETS
from memeveil_training.data.example import CATEGORIES, Example
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.encoders import Encoders
from memeveil_training.export.graph import export_graph
from memeveil_training.features import Features, side_by_side
from memeveil_training.head.model import Head, of_words
from memeveil_training.judged import Judged

RIDGE = 100.0
# Log-odds past this flag any image, so the regression need not follow them.
MOST_ADDED = 8.0
# Pictures with a hate symbol are few, and are what a glance is likeliest to miss.
SYMBOLS_WEIGHT = 4.0
# The margins, in standard deviations of the gate's error, are at least these.
LEAST_MARGIN, CEILING_MARGIN = 2.0, 4.0
# In log-odds: the error of a category that the picture adds nothing to.
LEAST_ERROR = 0.02
# The share of the head's true flags that it may clear, on validation.
MOST_LOST = 0.02


class Estimator(nn.Module):
    def __init__(self, glances: np.ndarray, pictures: Tensor, head: Head, weights: list[float]) -> None:
        """Fits ridge regressions from each glance to what the head makes of its picture."""
        super().__init__()
        features, added = (
            self._features(torch.tensor(glances)),
            head.of_picture(pictures).clamp(max=MOST_ADDED),
        )
        targets = torch.column_stack([added, head.harmful(pictures)]).numpy()
        ridge = Ridge(RIDGE).fit(features.numpy(), targets, weights)
        errors = (ridge.predict(features.numpy()) - targets).std(axis=0)
        self.errors = np.maximum(errors[:-1], LEAST_ERROR)
        # The last column is a ceiling for `harmful`, so it carries its own margin.
        ridge.intercept_[-1] += CEILING_MARGIN * errors[-1]
        self.weights = nn.Buffer(torch.tensor(ridge.coef_.T, dtype=torch.float32))
        self.offsets = nn.Buffer(torch.tensor(ridge.intercept_, dtype=torch.float32))

    def forward(self, glance: Tensor, logits: Tensor) -> Tensor:
        """Gives a row for each of the caption's windows."""
        seen = self._features(glance) @ self.weights + self.offsets
        summed = of_words(logits) + seen[:, :-1]
        return torch.cat([summed[:, :-1], torch.minimum(summed[:, -1:], seen[:, -1:])], dim=1).sigmoid()

    @staticmethod
    def _features(glance: Tensor) -> Tensor:
        return glance.relu().sqrt()


def fit_gate(
    pack: Pack, head: Head, glance: Stage, encoders: Encoders, training: list[Example], validation: Judged
) -> Gate:
    glances = encoders.features.of_pictures(glance, [entry.path for entry in training])
    weights = [SYMBOLS_WEIGHT if entry.source == "symbols" else 1.0 for entry in training]
    model = Estimator(glances, torch.tensor(encoders.pictures(training)), head, weights)
    sample = {"glance": torch.tensor(glances[:1]), "logits": torch.zeros(2, len(TEXT_LABELS))}
    shapes = [None, {0: torch.export.Dim("windows", min=1)}]
    graph = export_graph(model, sample, pack.folder / "gate.onnx", dynamic_shapes=shapes)
    reads = {"glance": Output(glance.name), "logits": Output(encoders.language.name, "logits")}
    stages = [glance, Stage("gate", graph, dict(reads), role="estimate")]

    presets = [pack.thresholds(rate) for rate in PRESETS.values()]
    exact = msgspec.structs.replace(pack.manifest, gate=Gate(stages, dict.fromkeys(CATEGORIES, 0.0)))
    at_strict = (validation.categories >= [*pack.thresholds(PRESETS["strict"]).values()]).any(axis=1)
    rows = np.flatnonzero(at_strict & validation.where(harmless=False))  # A false alarm is no loss.
    flagged = [validation.examples[row] for row in rows]
    estimates = _estimates(Pack(pack.folder, exact), encoders.features, flagged)
    return Gate(stages, safe_margins(estimates, validation.categories[rows], model.errors, presets))


def _estimates(pack: Pack, features: Features, examples: list[Example]) -> list[Scores]:
    judge = features.judge(pack)

    def highest(example: Example) -> Scores:
        # With no threshold to stay under, the gate clears every image.
        scores = judge.judge([example.path.read_bytes()], Needs({}, embeddings=False)).scores
        assert isinstance(scores, Estimate)
        return scores.ceilings

    return side_by_side("estimating", highest, examples)


def safe_margins(
    estimates: Sequence[Scores],
    scores: np.ndarray,
    errors: np.ndarray,
    presets: Sequence[Mapping[str, float]],
) -> dict[str, float]:
    """Finds the narrowest that keep within MOST_LOST at every preset."""

    def loses_too_many(margins: dict[str, float], thresholds: Mapping[str, float]) -> bool:
        flagged = np.flatnonzero((scores >= [*thresholds.values()]).any(axis=1)).tolist()
        lost = sum(is_cleared(ceilings_of([estimates[row]], margins), thresholds) for row in flagged)
        return lost > MOST_LOST * len(flagged)

    deviations = LEAST_MARGIN
    while True:
        margins = dict(zip(CATEGORIES, (deviations * errors).astype(float).round(2).tolist(), strict=True))
        if not any(loses_too_many(margins, thresholds) for thresholds in presets):
            return margins
        deviations += 0.1
