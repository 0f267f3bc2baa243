"""Exports the head as a pack's last stage."""

from pathlib import Path

import torch
from torch import Tensor, nn

from memeveil.models.manifest import Output, Stage
from memeveil_training.export.graph import export_graph
from memeveil_training.head.model import STAGES, Head
from memeveil_training.language.model import TEXT_CATEGORIES


class _OneImage(nn.Module):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def forward(self, picture: Tensor, caption: Tensor, language: Tensor) -> Tensor:
        worst_window = language[:, : len(TEXT_CATEGORIES)].amax(dim=1).argmax(dim=0, keepdim=True)
        inputs = {"picture": picture, "caption": caption, "language": language.index_select(0, worst_window)}
        return torch.sigmoid(self.head(inputs))


def export_head(head: Head, folder: Path) -> Stage:
    inputs = {
        name: torch.zeros(2 if name == "language" else 1, len(head.standardize[name].get_buffer("mean")))
        for name in STAGES
    }
    windows = [None, None, {0: torch.export.Dim("windows", min=1)}]
    graph = export_graph(_OneImage(head), inputs, folder / "head.onnx", dynamic_shapes=windows)
    return Stage("head", graph, {name: Output(name) for name in STAGES})
