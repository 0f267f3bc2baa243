"""Joins a graph that ships without weights to its downloaded checkpoint."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file

from memeveil.models.errors import ModelError


def bind_weights(graph: Path, checkpoint: Path | None, adapter: Path | None) -> onnx.ModelProto:
    """Fills each external tensor from the checkpoint's tensor of the same name, as the adapter changes it."""
    model = onnx.load(graph, load_external_data=False)
    if checkpoint is None:
        return model
    changes = load_file(adapter) if adapter else {}
    with safe_open(checkpoint, framework="numpy") as weights:
        names = set(weights.keys())
        for tensor in model.graph.initializer:
            if tensor.data_location != onnx.TensorProto.EXTERNAL:
                continue
            if tensor.name not in names:
                raise ModelError(f"{checkpoint.name} has no tensor {tensor.name}, which {graph.name} needs.")
            values = _adapted(tensor.name, weights.get_tensor(tensor.name), changes)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return model


def _adapted(name: str, published: np.ndarray, changes: Mapping[str, np.ndarray]) -> np.ndarray:
    """Keeps only `NAME.rows`, then adds `NAME.up @ NAME.down` and `NAME.delta * NAME.scale`."""
    try:
        values = published[changes.get(f"{name}.rows", ...)].astype(np.float32)
        if f"{name}.up" in changes:
            values += changes[f"{name}.up"].astype(np.float32) @ changes[f"{name}.down"].astype(np.float32)
        if f"{name}.delta" in changes:
            values += changes[f"{name}.delta"] * changes[f"{name}.scale"].astype(np.float32)
    except (KeyError, IndexError, ValueError) as error:
        raise ModelError(f"The pack's adapter does not fit the tensor {name}: {error}") from error
    return values
