"""What the backbones make of a batch of memes, and what a fusion makes of that."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Views(NamedTuple):
    # (batch, width), or (batch, regions, width).
    picture: Tensor | None = None
    # (batch, width), or (batch, tokens, width).
    caption: Tensor | None = None
    # (batch, tokens): true for real tokens, which come first. None if nothing is padded.
    mask: Tensor | None = None


class Fusion(nn.Module):
    """Gives (batch, `width`) features, and a term to add to the loss."""

    width: int

    def head(self, outputs: int) -> nn.Module:
        raise NotImplementedError

    def prepare(self, training: Views) -> None:
        """Sees a sample of the training split once, before the first step."""


def softmax_over_tokens(scores: Tensor, mask: Tensor | None) -> Tensor:
    """`scores` is (batch, tokens, anything). Padding gets no weight."""
    return (scores if mask is None else scores.masked_fill(~mask[..., None], -torch.inf)).softmax(1)
