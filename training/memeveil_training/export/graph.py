"""Writes a torch module as an ONNX file of a pack."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch

from memeveil.files import checksum
from memeveil.models.manifest import PackFile


def export_graph(
    module: torch.nn.Module,
    inputs: dict[str, torch.Tensor],
    target: Path,
    downloaded: Mapping[str, str] | None = None,
    dynamic_shapes: Any = None,
    outputs: Sequence[str] = ("output",),
) -> PackFile:
    """`downloaded` maps tensors to their names in a checkpoint. They are left for a first run to fetch."""
    downloaded = downloaded or {}
    program = torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_shapes=dynamic_shapes,
        opset_version=20,
        optimize=not downloaded,  # Optimizing renames tensors.
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for tensor in graph.initializer:
        if tensor.name in downloaded:
            tensor.ClearField("raw_data")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.name = downloaded[tensor.name]
    for node in graph.node:
        node.input[:] = [downloaded.get(name, name) for name in node.input]
    # The exporter's notes hold stack traces, with the paths of the machine that it ran on.
    annotated: list[Any] = [[model, graph], graph.node, graph.initializer, graph.input, graph.output]
    for entries in annotated:
        for entry in entries:
            entry.ClearField("metadata_props")
    del graph.value_info[:]
    target.write_bytes(model.SerializeToString())
    return pack_file(target)


def pack_file(path: Path) -> PackFile:
    return PackFile(path.name, checksum(path))
