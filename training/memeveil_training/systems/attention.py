"""HCILab's two attention fusions. Each takes tokens (batch, n, d), regions (batch, r, d) and a mask."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from memeveil_training.export.pooling import masked_mean
from memeveil_training.systems.views import softmax_over_tokens


class MultiHopAttention(nn.Module):
    """Pramanick, Akhtar and Chakraborty, 2021."""

    def __init__(self, width: int, hidden: int = 350, hops: int = 30) -> None:
        super().__init__()
        self.affinity = nn.Linear(width, width, bias=False)
        # So that the first softmax over tokens is not already saturated.
        nn.init.normal_(self.affinity.weight, std=1 / width)
        self.hop_scores = nn.Sequential(
            nn.Linear(width, hidden, bias=False), nn.Tanh(), nn.Linear(hidden, hops, bias=False)
        )
        self.text_summary = nn.Linear(hops * width, width)
        self.picture_summary = nn.Linear(hops * width, width)
        self.modality_score = nn.Sequential(nn.Linear(width, 64), nn.Tanh(), nn.Linear(64, 1))
        self.mixing = nn.Linear(width, width, bias=False)
        # Each row of the softmax that it weighs sums to 1, so the two shares start out summing to 1.
        self.mixing_weights = nn.Parameter(torch.full((width,), 1 / width))

    def forward(self, tokens: Tensor, regions: Tensor, mask: Tensor | None) -> Tensor:
        attended = softmax_over_tokens(self.affinity(tokens) @ regions.mT, mask).mT @ tokens
        unlike = (1 - functional.cosine_similarity(regions, attended, dim=-1))[..., None] * attended
        text, picture = self.text_summary(self._hops(tokens, mask)), self.picture_summary(self._hops(unlike))
        both = torch.stack([text, picture], dim=1)
        both = both * (1 + self.modality_score(both).softmax(1))
        shares = self.mixing(both).tanh().softmax(1) @ self.mixing_weights
        fused: Tensor = (shares[..., None] * both).sum(1)
        return fused

    def _hops(self, items: Tensor, mask: Tensor | None = None) -> Tensor:
        return (softmax_over_tokens(self.hop_scores(items), mask).mT @ items).flatten(1)


class StackedAttention(nn.Module):
    """Yang et al., 2016. The caption asks, and each stack looks at the regions again."""

    def __init__(self, width: int, stacks: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        self.guides = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(stacks))
        self.scores = nn.ModuleList(nn.Linear(width, 1, bias=False) for _ in range(stacks))

    def forward(self, tokens: Tensor, regions: Tensor, mask: Tensor | None) -> Tensor:
        query: Tensor = self.query(masked_mean(tokens, mask))
        values = self.key(regions)
        for guide, score in zip(self.guides, self.scores, strict=True):
            query = query + (score((values + guide(query)[:, None]).tanh()).softmax(1) * values).sum(1)
        return query
