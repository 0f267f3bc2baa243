"""Exports the language model: a graph without the encoder's weights, and the changes to add to them."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from memeveil.models.manifest import Stage, Tokens
from memeveil.models.runtime import BATCH
from memeveil.models.session import LARGEST_BATCH
from memeveil_training.export.graph import export_graph, pack_file
from memeveil_training.language.encoder import WEIGHTS, load_encoder
from memeveil_training.language.model import PAD_ID, WINDOW, LanguageModel, mean_state

OVERLAP = 24
WORD_TABLE = "embeddings.word_embeddings.weight"


class _OneWindow(nn.Module):
    def __init__(self, model: LanguageModel) -> None:
        super().__init__()
        self.encoder, self.read_out = model.encoder, model.read_out

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        embedding = mean_state(self.encoder, tokens)
        return self.read_out(embedding), embedding


def adapter_between(published: nn.Module, tuned: nn.Module) -> dict[str, Tensor]:
    """Stores the change to each trained tensor in 8 bits, with a scale for each row."""
    adapter: dict[str, Tensor] = {}
    for name, tensor in tuned.named_parameters():
        if tensor.requires_grad:
            change = tensor.detach() - published.get_parameter(name).detach()
            scale = change.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            adapter |= {f"{name}.delta": (change / scale).round().to(torch.int8), f"{name}.scale": scale}
    return adapter


def export_language(model: LanguageModel, folder: Path) -> Stage:
    free = {
        0: torch.export.Dim(BATCH, min=1, max=LARGEST_BATCH),
        1: torch.export.Dim("length", min=2, max=WINDOW),
    }
    graph = export_graph(
        _OneWindow(model),
        {"tokens": torch.full((2, 12), 5)},
        folder / "language.onnx",
        downloaded={f"encoder.{name}": name for name, _ in model.encoder.named_parameters()},
        dynamic_shapes=[free],
        outputs=("logits", "sentence_embedding"),
    )
    rows = {f"{WORD_TABLE}.rows": torch.tensor(model.vocabulary.rows, dtype=torch.int32)}
    adapter, tokenizer = folder / "language-adapter.safetensors", folder / "language-tokenizer.json"
    save_file(adapter_between(load_encoder(), model.encoder) | rows, adapter)
    model.vocabulary.tokenizer.save(str(tokenizer), pretty=False)
    tokens = Tokens(pack_file(tokenizer), WINDOW, overlap=OVERLAP, masked_id=PAD_ID)
    return Stage("language", graph, {"tokens": tokens}, WEIGHTS, pack_file(adapter), quantize=True)
