"""The ways to store a stage in fewer bits. The fastest on one processor is the slowest on another."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from memeveil.models.smooth_quant import is_narrowing

SMALLEST_TABLE = 1_000_000
# Just past the lowest that a GELU gives.
LEAST_TOKEN_SCALE = 0.2


def _infer_shapes_path(model_path: str, output_path: str) -> None:
    onnx.save(onnx.shape_inference.infer_shapes(onnx.load(model_path, load_external_data=False)), output_path)


# The quantizers call it on a temporary file. On Windows onnx's own garbles a path that is not ASCII.
onnx.shape_inference.infer_shapes_path = _infer_shapes_path  # type: ignore[assignment]


def _blockwise(source: Path, target: Path) -> None:
    # ONNX Runtime 1.23 takes the bits in no other way.
    config = DefaultWeightOnlyQuantConfig(bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
    quantizer = MatMulNBitsQuantizer(onnx.load(source), algo_config=config)
    quantizer.process()
    onnx.save(quantizer.model.model, target)


def _dynamic(source: Path, target: Path) -> None:
    model = onnx.load(source)
    _scale_each_token(model)
    # Without VNNI the full range overflows.
    quantize_dynamic(model, target, ["MatMul"], per_channel=True, reduce_range=True)


def _scale_each_token(model: onnx.ModelProto) -> None:
    """Gives each token a scale of its own in an MLP's second layer, where a few huge ones crush the rest."""
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    constants = {"token.axis": np.array([-1]), "token.least": np.array(LEAST_TOKEN_SCALE, np.float32)}
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    axis_is_input = max(entry.version for entry in model.opset_import if not entry.domain) >= 18
    for index, node in reversed(list(enumerate(graph.node))):
        if not is_narrowing(node, tensors):
            continue
        tokens, output = node.input[0], node.output[0]
        peak, scale = f"{output}.peak", f"{output}.scale"
        node.input[0], node.output[0] = f"{output}.input", f"{output}.scaled"
        graph.node.insert(index + 1, helper.make_node("Mul", [node.output[0], scale], [output]))
        steps = [
            helper.make_node("ReduceMax", [tokens, "token.axis"], [peak])
            if axis_is_input
            else helper.make_node("ReduceMax", [tokens], [peak], axes=[-1]),
            helper.make_node("Max", [peak, "token.least"], [scale]),
            helper.make_node("Div", [tokens, scale], [node.input[0]]),
        ]
        for offset, step in enumerate(steps):
            graph.node.insert(index + offset, step)


# Most faithful first.
VARIANTS: dict[str, Callable[[Path, Path], None]] = {
    "blockwise": _blockwise,
    "dynamic": _dynamic,
}


def halve(source: Path, target: Path) -> None:
    """Converts to fp16: the one form that CUDA, DirectML and CoreML all have kernels for."""
    model = convert_float_to_float16(onnx.load(source), keep_io_types=True, max_finite_val=65504)
    OnnxModel.graph_topological_sort(model.graph)
    onnx.save(model, target)


def quantize_tables(model: onnx.ModelProto) -> None:
    """Stores word-embedding tables in 8 bits with a scale for each row; the variants leave them alone."""
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for index, node in reversed(list(enumerate(graph.node))):
        table = tensors.get(node.input[0]) if node.op_type == "Gather" else None
        if table is None or len(table.dims) != 2 or np.prod(table.dims) < SMALLEST_TABLE:
            continue
        values = numpy_helper.to_array(table)
        scales = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-12) / np.float32(127)
        name, ids, output = table.name, node.input[1], node.output[0]
        table.CopyFrom(numpy_helper.from_array(np.round(values / scales).astype(np.int8), name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        node.output[0] = f"{output}.int8"
        steps = [
            helper.make_node("Gather", [f"{name}.scales", ids], [f"{output}.scale"]),
            helper.make_node("Cast", [f"{output}.int8"], [f"{output}.float"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{output}.float", f"{output}.scale"], [output]),
        ]
        for offset, step in enumerate(steps, start=1):
            graph.node.insert(index + offset, step)
    # The recorded types would now be wrong for the tables; ONNX Runtime infers them again.
    del graph.value_info[:]
