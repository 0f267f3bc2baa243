"""The gate: the head's own scores on a glance at the picture, and on all that the glance may have missed.

The glance is the picture tower on a quarter of the pixels, so it knows whatever the head looks for, though
the corpus has no example of it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from memeveil.judge.evidence import Estimate, Needs
from memeveil.models.manifest import CEILINGS_OUTPUT, EMBEDDING_OUTPUT, TOPICS_OUTPUT, Gate, Output, Stage
from memeveil.models.pack import Pack
from memeveil.policy.profile import PRESETS
from memeveil_training.data.example import Example, stable_share
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.encoders import Encoders
from memeveil_training.export.graph import export_graph
from memeveil_training.features import Features, side_by_side
from memeveil_training.head.model import Head
from memeveil_training.judged import Judged

# How many real errors of the glance are tried on each image, and the share of them that a ceiling is above.
ERRORS, COVERED = 512, 0.99
# The errors are multiplied by the first of these that loses few enough of validation's true flags.
# Rare pictures err more than usual ones, so even the first is more than 1.
SPREADS = (1.15, 1.25, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0)
MOST_LOST = 0.02
# In deviations, for topics in a person's own words. On 22 everyday topics it lost 4 matches of 175.
TOPIC_MARGIN = 3.5


class Estimator(nn.Module):
    """Scores a glance with the head, alone and with each of the errors that it may have."""

    def __init__(self, head: Head, errors: np.ndarray, spread: float) -> None:
        """`errors` has a row for each of some images: its true embedding, less its glance."""
        super().__init__()
        self.head, self.rank = head, round(len(errors) * (1 - COVERED)) + 1
        self.shift = nn.Buffer(torch.tensor(errors.mean(axis=0), dtype=torch.float32))
        widened = torch.tensor(spread * (errors - errors.mean(axis=0)), dtype=torch.float32)
        # Projected here, once, and not for each passage of each image.
        self.errors = nn.Buffer(widened @ head.slopes)

    def forward(self, glance: Tensor, logits: Tensor) -> tuple[Tensor, ...]:
        """Gives guesses for categories and topics, and ceilings, with a row for each caption window."""
        picture, windows, tries = glance + self.shift, logits.shape[0], len(self.errors)
        projection = picture @ self.head.slopes
        tried = self.head.of_projection(
            (projection + self.errors).repeat(windows, 1), logits[:, None].expand(-1, tries, -1).flatten(0, 1)
        )
        ceilings = torch.cat(tried, dim=1).unflatten(0, (windows, tries)).topk(self.rank, dim=1).values[:, -1]
        return *self.head.of_projection(projection, logits), ceilings, picture


def fit_gate(
    pack: Pack,
    head: Head,
    glance: Stage,
    encoders: Encoders,
    training: list[Example],
    validation: Judged,
) -> Gate:
    """Measures the glance's errors on `training`, and widens them as far as `validation` asks."""
    features, manifest = encoders.features, pack.manifest
    usual = sorted(training, key=lambda entry: stable_share(entry.path.name))[:ERRORS]
    errors = encoders.pictures(usual) - features.of_pictures(glance, [entry.path for entry in usual])
    reads = {"glance": Output(glance.name), "logits": manifest.stage_for("scores").inputs["logits"]}
    sample = {"glance": torch.zeros(1, errors.shape[1]), "logits": torch.zeros(2, len(TEXT_LABELS))}
    shapes = [None, {0: torch.export.Dim("windows", min=1)}]
    settings = [*(pack.thresholds(rate) for rate in PRESETS.values()), manifest.trained_topics]
    names = [*manifest.categories, *manifest.trained_topics]
    scores = dict(zip(names, np.column_stack([validation.categories, validation.topics]).T, strict=True))
    # A false alarm is no loss.
    flags = [
        [
            validation.examples[row]
            for row in np.flatnonzero(_flagged(scores, each) & validation.where(harmless=False))
        ]
        for each in settings
    ]
    lost = flags
    for spread in SPREADS:
        outputs = "scores", TOPICS_OUTPUT, CEILINGS_OUTPUT, EMBEDDING_OUTPUT
        model = Estimator(head, errors, spread)
        graph = export_graph(model, sample, pack.folder / "gate.onnx", None, shapes, outputs)
        stage = Stage("gate", graph, reads, role="estimate")
        gate = Gate([glance, stage], topic_margin=TOPIC_MARGIN)
        gated = Pack(pack.folder, replace(manifest, gate=gate))
        lost = [_cleared(gated, features, *each) for each in zip(lost, settings, strict=True)]
        counts = [(len(each), len(of)) for each, of in zip(lost, flags, strict=True)]
        print(f"Gate, errors times {spread}: loses {', '.join(f'{count} of {of}' for count, of in counts)}")
        if all(count <= MOST_LOST * of for count, of in counts):
            break
    return gate


def _flagged(scores: Mapping[str, np.ndarray], thresholds: Mapping[str, float]) -> np.ndarray:
    return np.asarray(np.any([scores[name] >= threshold for name, threshold in thresholds.items()], axis=0))


def _cleared(
    pack: Pack, features: Features, examples: Sequence[Example], thresholds: Mapping[str, float]
) -> list[Example]:
    judge, needs = features.judge(pack), Needs(thresholds, embeddings=False)
    evidence = side_by_side(
        "estimating", lambda entry: judge.judge([entry.path.read_bytes()], needs), examples
    )
    return [
        entry for entry, each in zip(examples, evidence, strict=True) if isinstance(each.scores, Estimate)
    ]
