"""The multi-task cyberbullying model: two vectors side by side, an MLP, and a linear head for each task."""

import torch
from torch import Tensor, nn

from memeveil_training.systems.recipe import MultiTask
from memeveil_training.systems.views import Fusion, Views

HIDDEN = 512


class IntermediateFusion(Fusion):
    width = 256

    def __init__(self, widths: list[int], spec: MultiTask) -> None:
        super().__init__()
        # The two backbones' outputs differ in scale.
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.mlp = nn.Sequential(
            nn.Linear(sum(widths), HIDDEN),
            nn.ReLU(),
            nn.Dropout(spec.dropout),
            nn.Linear(HIDDEN, self.width),
            nn.ReLU(),
            nn.Dropout(spec.dropout),
        )

    def forward(self, views: Views) -> tuple[Tensor, float]:
        vectors = [each for each in views[:2] if each is not None]
        return self.mlp(
            torch.cat([norm(each) for norm, each in zip(self.norms, vectors, strict=True)], -1)
        ), 0.0

    def head(self, outputs: int) -> nn.Module:
        return nn.Linear(self.width, outputs)
