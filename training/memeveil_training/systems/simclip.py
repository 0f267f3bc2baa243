"""SimCLIP (Huertas-Tato et al., 2024): one projection shared by both towers, then a fusion and a head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from memeveil_training.systems.recipe import SimClip
from memeveil_training.systems.views import Fusion, Views

PROJECTED = 128
HIDDEN = 512
PAPER = SimClip(dropout=0.1)


class SiameseFusion(Fusion):
    def __init__(self, embedding_width: int, spec: SimClip = PAPER) -> None:
        super().__init__()
        self.spec = spec
        self.width = PROJECTED * (2 + spec.difference + spec.product if spec.inputs == "both" else 1)
        self.projection = nn.Linear(embedding_width, PROJECTED)
        self.caption_projection = None if spec.shared_projection else nn.Linear(embedding_width, PROJECTED)
        # A row for each tower. They change nothing unless the recipe asks to standardize.
        self.mean = nn.Buffer(torch.zeros(2, embedding_width))
        self.gain = nn.Buffer(torch.ones(2, embedding_width))

    def prepare(self, training: Views) -> None:
        for row, sample in enumerate(training[:2]):
            if sample is not None and self.spec.standardize:
                self.mean[row], self.gain[row] = sample.mean(0), 1 / (sample.std(0) + 1e-6)

    def forward(self, views: Views) -> tuple[Tensor, float]:
        parts = [self._project(row, each) for row, each in enumerate(views[:2]) if each is not None]
        if len(parts) == 2:
            seen, read = parts
            parts += [(seen - read).abs()] * self.spec.difference + [seen * read] * self.spec.product
        return torch.cat(parts, dim=-1), 0.0

    def head(self, outputs: int) -> nn.Module:
        return classification_head(self.width, outputs, self.spec.dropout)

    def _project(self, row: int, embedding: Tensor) -> Tensor:
        embedding = (embedding - self.mean[row]) * self.gain[row]
        if self.training and self.spec.noise:
            embedding = embedding + self.spec.noise * torch.randn_like(embedding)
        projection = self.caption_projection if row and self.caption_projection else self.projection
        return functional.normalize(projection(functional.gelu(embedding)), dim=-1)


def classification_head(width: int, outputs: int, dropout: float = PAPER.dropout) -> nn.Sequential:
    def block(inputs: int) -> list[nn.Module]:
        return [nn.LayerNorm(inputs), nn.Linear(inputs, HIDDEN), nn.GELU()]

    return nn.Sequential(
        nn.Dropout(dropout),
        *block(width),
        nn.Dropout(dropout),
        *block(HIDDEN),
        nn.Dropout(dropout),
        *block(HIDDEN),
        nn.Linear(HIDDEN, outputs),
    )
