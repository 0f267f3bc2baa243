"""Exports the language branch: a graph without the encoder's weights, and the adapter to merge into them."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from memeveil.models.manifest import Stage, Tokens
from memeveil.models.runtime import BATCH
from memeveil.models.session import LARGEST_BATCH
from memeveil_training.export.graph import export_graph, pack_file
from memeveil_training.language.encoders import Encoder
from memeveil_training.language.model import WINDOW, LanguageModel, load_encoder

OVERLAP = 24


class _OneWindow(nn.Module):
    """Gives the read-out's logits, followed by the embedding that they were read from."""

    def __init__(self, encoder: nn.Module, read_out: nn.Module) -> None:
        super().__init__()
        self.base, self.read_out = encoder, read_out

    def forward(self, tokens: Tensor) -> Tensor:
        embedding = self.base(input_ids=tokens).last_hidden_state.mean(1)
        return torch.cat([self.read_out(embedding), embedding], dim=1)


def export_language(model: LanguageModel, encoder: Encoder, folder: Path) -> Stage:
    base = load_encoder(encoder, dtype=torch.float32, attn_implementation="eager")
    graph = export_graph(
        _OneWindow(base, model.read_out.cpu()),
        {"tokens": torch.full((2, 12), 5)},
        folder / "language.onnx",
        downloaded={f"base.{name}": encoder.prefix + name for name, _ in base.named_parameters()},
        dynamic_shapes=[
            {
                0: torch.export.Dim(BATCH, min=1, max=LARGEST_BATCH),
                1: torch.export.Dim("length", min=2, max=WINDOW),
            }
        ],
    )
    adapter = {}
    for name, tensor in model.trained_tensors().items():
        if name.startswith("encoder."):
            layer, _, part = name.removeprefix("encoder.").rpartition(".")
            adapter[f"{encoder.prefix}{layer}.weight.{part}"] = tensor.half()
    save_file(adapter, path := folder / "language-adapter.safetensors")
    tokens = Tokens(encoder.tokenizer_file(), WINDOW, overlap=OVERLAP)
    return Stage(
        "language",
        graph,
        {"tokens": tokens},
        encoder.weights_file(),
        pack_file(path),
        quantize=True,
    )
