"""SigLIP's two towers."""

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
TOKENS = Tokens(TOKENIZER, length=64, pad_id=1)


class _UnitEmbedding(torch.nn.Module):
    def __init__(self, tower: torch.nn.Module) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, inputs: Tensor, _mask: Tensor | None = None) -> Tensor:
        """SigLIP was trained to attend to its padding."""
        return torch.nn.functional.normalize(self.tower(inputs).pooler_output, dim=-1)


def siglip_tower(side: Side) -> Tower:
    model = SiglipModel.from_pretrained(REPO, revision=REVISION, attn_implementation="eager")
    if side == "picture":
        return Tower(_UnitEmbedding(model.vision_model), PIXELS, WEIGHTS)
    return Tower(_UnitEmbedding(model.text_model), TOKENS, WEIGHTS)
