"""SimCLIP (Huertas-Tato et al., 2024): one projection shared by both towers, then a fusion and a head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PROJECTED = 128
HIDDEN = 512
DROPOUT = 0.1


class SiameseFusion(nn.Module):
    width = 4 * PROJECTED

    def __init__(self, embedding_width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(embedding_width, PROJECTED)

    def forward(self, picture: Tensor, caption: Tensor) -> Tensor:
        seen, read = (
            functional.normalize(self.projection(functional.gelu(e)), dim=-1) for e in (picture, caption)
        )
        return torch.cat([seen, read, (seen - read).abs(), seen * read], dim=-1)


def classification_head(width: int, outputs: int) -> nn.Sequential:
    def block(inputs: int) -> list[nn.Module]:
        return [nn.LayerNorm(inputs), nn.Linear(inputs, HIDDEN), nn.GELU()]

    return nn.Sequential(
        nn.Dropout(DROPOUT),
        *block(width),
        nn.Dropout(DROPOUT),
        *block(HIDDEN),
        nn.Dropout(DROPOUT),
        *block(HIDDEN),
        nn.Linear(HIDDEN, outputs),
    )
