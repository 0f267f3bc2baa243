"""SigLIP's two towers."""

from typing import Any

import torch
from torch import Tensor
from transformers import SiglipModel

from memeveil.models.manifest import HubFile, Pixels, Tokens
from memeveil_training.export.tower import Side, Tower

REPO = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
WEIGHTS = HubFile(
    "model.safetensors", "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8", REPO, REVISION
)
TOKENIZER = HubFile(
    "tokenizer.json", "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920", REPO, REVISION
)
PIXELS = Pixels(size=224, mean=(0.5, 0.5, 0.5), std=(0.5, 0.5, 0.5))
PATCH = 16
TOKENS = Tokens(TOKENIZER, length=64, pad_id=1)


class _CaptionEmbedding(torch.nn.Module):
    def __init__(self, tower: torch.nn.Module) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, inputs: Tensor, _mask: Tensor | None = None) -> Tensor:
        """SigLIP was trained to attend to its padding."""
        return torch.nn.functional.normalize(self.tower(inputs).pooler_output, dim=-1)


class _PictureEmbedding(torch.nn.Module):
    """The picture tower, for squares of its own size or smaller."""

    def __init__(self, tower: Any) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, pixels: Tensor) -> Tensor:
        tower, full = self.tower, PIXELS.size // PATCH
        patches = tower.embeddings.patch_embedding(pixels).permute(0, 2, 3, 1)
        # A smaller picture goes in the grid's last corner. The tower keeps its working notes at a few places
        # on the right edge, and interpolated positions would blur those away.
        first = full - patches.shape[1]
        positions = tower.embeddings.position_embedding.weight.reshape(full, full, -1)[first:, first:]
        states = tower.encoder(inputs_embeds=(patches + positions).flatten(1, 2)).last_hidden_state
        return torch.nn.functional.normalize(self._pooled(tower.post_layernorm(states)), dim=-1)

    def _pooled(self, states: Tensor) -> Tensor:
        """Computes the tower's attention pooling. Its one query is fixed, so no token needs projecting."""
        head, width = self.tower.head, states.shape[-1]
        attention = head.attention
        weights = attention.in_proj_weight.reshape(3, attention.num_heads, -1, width)
        biases = attention.in_proj_bias.reshape(3, attention.num_heads, -1, 1)
        query = weights[0] @ head.probe.reshape(width, 1) + biases[0]
        keys = (query * weights[1]).sum(dim=1) / attention.head_dim**0.5
        attended = (keys @ states.mT).softmax(dim=-1) @ states
        pooled = attention.out_proj((weights[2] @ attended[..., None] + biases[2]).flatten(1))[:, None]
        embedding: Tensor = (pooled + head.mlp(head.layernorm(pooled)))[:, 0]
        return embedding


def siglip_tower(side: Side) -> Tower:
    model = SiglipModel.from_pretrained(REPO, revision=REVISION, attn_implementation="eager")
    if side == "picture":
        return Tower(_PictureEmbedding(model.vision_model), PIXELS, WEIGHTS, patch=PATCH)
    return Tower(_CaptionEmbedding(model.text_model), TOKENS, WEIGHTS)
