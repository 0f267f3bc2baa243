"""Exports SigLIP's two towers as stages whose weights are downloaded on first run."""

from pathlib import Path

import torch
from transformers import SiglipModel

from memeveil.models.manifest import HubFile, Pixels, Stage, Tokens
from memeveil_training.export.graph import export_graph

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


class _Tower(torch.nn.Module):
    """Holds a tower under its name in the checkpoint, so that its tensors keep theirs."""

    def __init__(self, model: SiglipModel, name: str) -> None:
        super().__init__()
        self.name = name
        self.add_module(name, model.get_submodule(name))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        embedding: torch.Tensor = self.get_submodule(self.name)(inputs).pooler_output
        return torch.nn.functional.normalize(embedding, dim=-1)


def export_towers(folder: Path) -> list[Stage]:
    model = SiglipModel.from_pretrained(REPO, revision=REVISION, attn_implementation="eager")
    downloaded = {name: name for name in model.state_dict()}
    pixels = {"pixels": torch.zeros(1, 3, PIXELS.size, PIXELS.size)}
    tokens = {"tokens": torch.ones(1, TOKENS.length, dtype=torch.int64)}
    picture = export_graph(_Tower(model, "vision_model"), pixels, folder / "picture.onnx", downloaded)
    caption = export_graph(_Tower(model, "text_model"), tokens, folder / "caption.onnx", downloaded)
    return [
        Stage("picture", picture, {"pixels": PIXELS}, WEIGHTS, quantize=True),
        Stage("caption", caption, {"tokens": TOKENS}, WEIGHTS, quantize=True),
    ]
