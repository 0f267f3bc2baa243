"""Towers from timm's convolutional networks, and from transformers such as BERT and RoBERTa."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from memeveil.models.manifest import Pixels, Tokens
from memeveil_training.export.graph import pack_file
from memeveil_training.export.pooling import masked_mean
from memeveil_training.export.tower import Tower, hub_file

CHECKPOINT = "model.safetensors"


class _Regions(nn.Module):
    def __init__(self, network: nn.Module, pooled: bool) -> None:
        super().__init__()
        self.network, self.pooled = network, pooled

    def forward(self, pixels: Tensor) -> Tensor:
        regions: Tensor = self.network(pixels).flatten(2).mT
        return regions.mean(1) if self.pooled else regions


class _Tokens(nn.Module):
    def __init__(self, network: nn.Module, pooled: bool) -> None:
        super().__init__()
        self.network, self.pooled = network, pooled

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        states: Tensor = self.network(input_ids=tokens, attention_mask=mask).last_hidden_state
        return masked_mean(states, mask) if self.pooled else states


class _Words(nn.Module):
    """Only the transformer's table of word vectors, for an LSTM to read."""

    def __init__(self, table: nn.Module) -> None:
        super().__init__()
        self.table = table

    def forward(self, tokens: Tensor, _mask: Tensor | None = None) -> Tensor:
        vectors = self.table(tokens)
        return nn.functional.layer_norm(vectors, vectors.shape[-1:])


def convolutional_tower(name: str, size: int, pooled: bool, erase_text: bool) -> Tower:
    """`name` is a hub repository or a folder, as for `text_tower`."""
    import timm

    is_local = Path(name).is_dir()
    checkpoint = None if is_local else hub_file(name, CHECKPOINT)
    source = f"local-dir:{name}" if is_local else f"hf-hub:{name}"
    network: Any = timm.create_model(source, pretrained=True)
    network.reset_classifier(0, global_pool="")
    config = network.pretrained_cfg
    reads = Pixels(size, tuple(config["mean"]), tuple(config["std"]), erase_text)
    return Tower(_Regions(network, pooled), reads, checkpoint, quantize=False)


def text_tower(name: str, length: int, pooled: bool, words_only: bool, folder: Path) -> Tower:
    checkpoint = None if Path(name).is_dir() else hub_file(name, CHECKPOINT)
    network = AutoModel.from_pretrained(name, attn_implementation="eager", dtype="float32")
    if hasattr(network, "pooler"):
        network.pooler = None
    AutoTokenizer.from_pretrained(name).backend_tokenizer.save(str(tokenizer := folder / "tokenizer.json"))
    module = _Words(network.get_input_embeddings()) if words_only else _Tokens(network, pooled)
    return Tower(module, Tokens(pack_file(tokenizer), length), checkpoint)
