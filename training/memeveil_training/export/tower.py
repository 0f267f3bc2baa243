"""A pretrained encoder, and its export as a stage whose published weights are downloaded, not copied."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn

from memeveil.files import checksum
from memeveil.models.manifest import HubFile, Pixels, Stage, Tokens
from memeveil.models.runtime import BATCH
from memeveil.models.session import LARGEST_BATCH
from memeveil.models.sources import fetch
from memeveil_training.errors import TrainingError
from memeveil_training.export.graph import export_graph

Side = Literal["picture", "caption"]
# An ONNX file holds 2 GB.
MOST_WEIGHTS = 500_000_000


@dataclass(frozen=True)
class Tower:
    # A caption's module takes tokens, and a mask if some are padding.
    module: nn.Module
    reads: Pixels | Tokens
    checkpoint: HubFile | None
    quantize: bool = True
    # With this, it also takes smaller squares whose side is a multiple of it.
    patch: int = 0


def hub_file(repo: str, file: str, revision: str | None = None) -> HubFile:
    """With no `revision`, it pins what the repository holds today."""
    path = Path(hf_hub_download(repo, file, revision=revision))
    return HubFile(file, checksum(path), repo, path.parent.name)


def export_tower(tower: Tower, folder: Path) -> Stage:
    if (count := sum(weight.numel() for weight in tower.module.parameters())) > MOST_WEIGHTS:
        raise TrainingError(f"A pack's stage holds {MOST_WEIGHTS:,} weights at most, and this has {count:,}.")
    reads, free = tower.reads, {0: torch.export.Dim(BATCH, min=1, max=LARGEST_BATCH)}
    if isinstance(reads, Pixels):
        side, inputs = "picture", {"pixels": torch.zeros(2, 3, reads.size, reads.size)}
        if tower.patch:
            free[2] = free[3] = tower.patch * torch.export.Dim(
                "patches", min=2, max=reads.size // tower.patch
            )
    else:
        side, inputs = "caption", {"tokens": torch.full((2, reads.length), 5)}
        if reads.pad_id is None:
            free[1] = torch.export.Dim("length", min=2, max=reads.length)
    module = tower.module.cpu()
    downloaded = _unchanged(module, tower.checkpoint) if tower.checkpoint else {}
    graph = export_graph(module, inputs, folder / f"{side}.onnx", downloaded, [free])
    weights = tower.checkpoint if downloaded else None
    return Stage(side, graph, dict.fromkeys(inputs, reads), weights, quantize=tower.quantize)


def _unchanged(module: nn.Module, checkpoint: HubFile) -> dict[str, str]:
    """Maps tensors to their names in the checkpoint. By value, since libraries rename them."""
    with safe_open(fetch(checkpoint, Path()), framework="pt") as file:
        published = {_digest(file.get_tensor(name)): name for name in file.keys()}  # noqa: SIM118 - not a dict
    own = (
        (name, _digest(tensor)) for name, tensor in module.state_dict().items() if tensor.is_floating_point()
    )
    return {name: published.pop(digest) for name, digest in own if digest in published}


def _digest(tensor: Tensor) -> tuple[torch.Size, bytes]:
    return tensor.shape, hashlib.sha1(tensor.detach().float().contiguous().numpy().tobytes()).digest()
