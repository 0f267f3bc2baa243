"""The quick recogniser: RapidOCR's own in 8 bits, on lines two thirds as high, with one layer fitted anew."""

import logging
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)
from PIL import Image
from sklearn.linear_model import Ridge

from memeveil.judge.ocr.lines import size_of, straightened
from memeveil.judge.ocr.orientation import lengthwise
from memeveil.judge.ocr.recognizer import LineScaling
from memeveil.judge.ocr.reductions import with_reductions
from memeveil.models import runtime
from memeveil.models.manifest import PackFile
from memeveil.models.sources import fetch
from memeveil_training.export.graph import pack_file
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.features import Features, first_frame, side_by_side

# At 24 pixels it starts to lose words, and is hardly faster.
SCALING = LineScaling(RAPID_OCR.squeeze, height=32, middle=0.85)
# The rows and the columns of features that make one column of a line, at that height.
POOLED = 2, 2
LINES_OF_AN_IMAGE, CALIBRATING_LINES = 2, 48
# In a line's own heights.
SHORTEST, LONGEST = 2, 20
# As a share of the features' mean variance.
SHRINKAGE = 0.05
# With fewer channels, 8 bits are no faster.
FEWEST_CHANNELS = 48


def export_recognizer(paths: Sequence[Path], features: Features) -> PackFile:
    """Needs no labels: it learns to give the features that the published recogniser gives."""
    lines = [line for some in side_by_side("lines", _lines_in(features), paths) for line in some]
    published = with_reductions(onnx.load(fetch(RAPID_OCR.recognizer, features.pack_folder)))
    wanted = _activations(published, _pooling(published).output[0], LineScaling(SCALING.squeeze), lines)
    _take_lower_lines(published)
    model = _quantized(published, random.Random(0).sample(lines, min(len(lines), CALIBRATING_LINES)))
    _refit_pooling(model, _activations(model, _pooling(model).input[0], SCALING, lines), wanted)
    (path := features.pack_folder / "recognizer.onnx").write_bytes(model.SerializeToString())
    return pack_file(path)


def _lines_in(features: Features) -> Callable[[Path], list[Image.Image]]:
    detector = features.engine(RAPID_OCR)

    def lines_in(path: Path) -> list[Image.Image]:
        image = first_frame(path)
        found = map(lengthwise, detector.detect(image, detector.overview_scale(image.size)))
        quads = [quad for quad in found if SHORTEST < np.divide(*size_of(quad)) < LONGEST]
        chosen = random.Random(path.name).sample(quads, min(len(quads), LINES_OF_AN_IMAGE))
        return [straightened(np.asarray(image), quad) for quad in chosen]

    return lines_in


def _pooling(model: onnx.ModelProto) -> onnx.NodeProto:
    """Finds the node that turns the rows of features into one, which is all that depends on the height."""
    nodes: list[onnx.NodeProto] = [*model.graph.node]
    return next(node for node in nodes if node.op_type == "AveragePool")


def _take_lower_lines(model: onnx.ModelProto) -> None:
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = SCALING.height
    del model.graph.value_info[:]
    for attribute in _pooling(model).attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[:] = POOLED


def _activations(
    model: onnx.ModelProto, name: str, scaling: LineScaling, lines: Sequence[Image.Image]
) -> np.ndarray:
    """Gives a tensor's channels, rows and columns, with all the lines side by side."""
    (probed := onnx.ModelProto()).CopyFrom(model)
    probed.graph.output.append(helper.make_empty_tensor_value_info(name))
    session = runtime.open_session(probed.SerializeToString(), threads=1)
    found = side_by_side(
        "features", lambda line: session.run([name], {"x": scaling.batch_of([line])})[0][0], lines
    )
    return np.concatenate(found, axis=2)


class _Lines(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, lines: Sequence[Image.Image]) -> None:
        self._feeds = ({"x": SCALING.batch_of([line])} for line in lines)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def _quantized(model: onnx.ModelProto, lines: Sequence[Image.Image]) -> onnx.ModelProto:
    """Fixes the convolutions' ranges on the lines. The last product keeps its outputs in full."""
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, source := Path(scratch, "source.onnx"))
        runtime.fold_constants(source, path := Path(scratch, "model.onnx"), one_at_a_time=False)
        graph = onnx.load(path).graph
        shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
        backbone = list(graph.node)[: [node.op_type for node in graph.node].index("AveragePool")]
        # The gates of squeeze-and-excitation work on one pixel, so they cost nothing.
        squeezed = {node.output[0] for node in backbone if node.op_type == "ReduceMean"}
        convolutions = []
        for node in backbone:
            if node.op_type in ("Conv", "Relu") and node.input[0] in squeezed:
                squeezed.update(node.output)
            elif node.op_type == "Conv":
                outputs, inputs, *_ = shapes[node.input[1]]
                convolutions += [node.name] if inputs == 1 or min(outputs, inputs) >= FEWEST_CHANNELS else []
        last = [node.name for node in graph.node if node.op_type == "MatMul"][-1:]
        logging.disable(logging.WARNING)
        try:
            # Without VNNI the full range overflows.
            settings = {"per_channel": True, "reduce_range": True}
            quantize_static(
                path, source, _Lines(lines), QuantFormat.QOperator,
                activation_type=QuantType.QUInt8, nodes_to_quantize=convolutions, **settings,
            )  # fmt: skip
            quantize_dynamic(source, path, ["MatMul"], nodes_to_quantize=last, **settings)
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(path)


def _refit_pooling(model: onnx.ModelProto, found: np.ndarray, wanted: np.ndarray) -> None:
    """Puts a convolution in the pooling's place, which also makes up for the lower lines and the 8 bits."""
    channels, (rows, columns) = len(found), POOLED
    inputs = (
        found.reshape(channels, rows, -1, columns)
        .transpose(2, 0, 1, 3)
        .reshape(-1, channels * rows * columns)
    )
    mean = np.repeat(np.eye(channels), rows * columns, axis=1) / (rows * columns)
    ridge = Ridge(SHRINKAGE * len(inputs) * inputs.var(axis=0).mean()).fit(
        inputs, wanted[:, 0].T - inputs @ mean.T
    )
    fitted = {
        "pooling.weight": (mean + ridge.coef_).reshape(channels, channels, *POOLED),
        "pooling.bias": ridge.intercept_,
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(each.astype(np.float32), name) for name, each in fitted.items()
    )
    node = _pooling(model)
    node.CopyFrom(helper.make_node("Conv", [node.input[0], *fitted], node.output, strides=POOLED))
