"""Moves the first step of decoding into a recogniser's graph, so that its table of chances stays there."""

import numpy as np
import onnx
from onnx import helper, numpy_helper, version_converter

from memeveil.judge.ocr.ctc import Columns

OPSET = 20


def with_reductions(recognizer: onnx.ModelProto) -> onnx.ModelProto:
    """Gives a model whose outputs are the fields of `Columns`: three numbers a column, in place of 18,000."""
    model = version_converter.convert_version(recognizer, OPSET)
    graph, [best, chance, space] = model.graph, Columns._fields
    table = graph.output.pop().name
    constants = {"last.axis": np.array([-1]), "last.class": np.array(-1)}
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    graph.node.extend(
        [
            helper.make_node("ArgMax", [table], [best], axis=-1, keepdims=0),
            helper.make_node("ReduceMax", [table, "last.axis"], [chance], keepdims=0),
            helper.make_node("Gather", [table, "last.class"], [space], axis=-1),
        ]
    )
    kinds = onnx.TensorProto.INT64, onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT
    graph.output.extend(map(helper.make_tensor_value_info, Columns._fields, kinds, [[None, None]] * 3))
    return model
