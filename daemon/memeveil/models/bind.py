"""Joins a graph that ships without weights to its downloaded checkpoint."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file

from memeveil.models.errors import ModelError


def bind_weights(graph: Path, checkpoint: Path | None, adapter: Path | None) -> onnx.ModelProto:
    """Fills each external tensor from the checkpoint's tensor of the same name.

    An adapter holds low-rank pairs `NAME.up` and `NAME.down`, whose product is added to `NAME`.
    """
    model = onnx.load(graph, load_external_data=False)
    if checkpoint is None:
        return model
    low_rank = load_file(adapter) if adapter else {}
    with safe_open(checkpoint, framework="numpy") as weights:
        names = set(weights.keys())
        for tensor in model.graph.initializer:
            if tensor.data_location != onnx.TensorProto.EXTERNAL:
                continue
            if tensor.name not in names:
                raise ModelError(f"{checkpoint.name} has no tensor {tensor.name}, which {graph.name} needs.")
            values = weights.get_tensor(tensor.name).astype(np.float32)
            if f"{tensor.name}.up" in low_rank:
                up, down = (low_rank[f"{tensor.name}.{part}"].astype(np.float32) for part in ("up", "down"))
                values += up @ down
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    return model
