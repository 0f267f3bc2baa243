"""Evens out the channels that go into each product, without changing what the model computes.

A transformer has a few channels that are always huge, and 8 bits would leave the others only a few steps.
Part of their size moves into the weights, as in SmoothQuant (Xiao et al., arXiv 2211.10438).
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from memeveil.models import runtime
from memeveil.models.session import Feed

SHARE_MOVED = 0.55
# No channel counts as quieter than this quantile, since the samples may just not have stirred it.
QUIETEST_NORMED, QUIETEST_HIDDEN = 0.5, 0.9


def equalize_channels(path: Path, samples: list[Feed]) -> None:
    """Rewrites the model at `path`. The same channels are huge for any input, so few samples do."""
    graph = _Graph(model := onnx.load(path))
    norms = [node for node in model.graph.node if graph.is_norm_before_products(node)]
    narrowing = [
        node
        for node in model.graph.node
        if is_narrowing(node, graph.tensors) and node.input[0] not in {norm.output[0] for norm in norms}
    ]
    names = [*(norm.output[0] for norm in norms), *(product.input[0] for product in narrowing)]
    if not (names and samples):
        return
    seen = _activations(model, [*dict.fromkeys(names)], samples, path)
    for norm in norms:
        graph.centre_and_scale(norm, seen[norm.output[0]])
    for product in narrowing:
        graph.scale(product, seen[product.input[0]])
    graph.drop_unread()
    onnx.save(model, path)


def is_narrowing(node: NodeProto, tensors: dict[str, onnx.TensorProto]) -> bool:
    """Whether the node is a product with fewer outputs than inputs, as an MLP's second layer is."""
    weight = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
    return weight is not None and len(weight.dims) == 2 and weight.dims[0] > weight.dims[1]


def _activations(
    model: onnx.ModelProto, names: list[str], samples: list[Feed], scratch: Path
) -> dict[str, np.ndarray]:
    """Runs the samples, and gives the named tensors with a row for each token."""
    own = len(model.graph.output)
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    onnx.save(model, scratch)
    del model.graph.output[own:]
    session = runtime.open_session(scratch)
    runs = zip(*(session.run(names, sample) for sample in samples), strict=True)
    return {
        name: np.concatenate([values.reshape(-1, values.shape[-1]) for values in run])
        for name, run in zip(names, runs, strict=True)
    }


def _scales(activations: np.ndarray, weights: np.ndarray, quietest: float) -> np.ndarray:
    peaks = np.abs(activations).max(axis=0) + 1e-5
    peaks = np.maximum(peaks, np.quantile(peaks, quietest))
    scales = peaks**SHARE_MOVED / (np.abs(weights).max(axis=1) + 1e-5) ** (1 - SHARE_MOVED)
    return np.asarray(scales / np.median(scales), np.float32)


class _Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._graph = graph = model.graph
        self.tensors = {tensor.name: tensor for tensor in graph.initializer}
        self._readers: defaultdict[str, list[NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)

    def is_norm_before_products(self, node: NodeProto) -> bool:
        return (
            node.op_type == "LayerNormalization"
            and [len(self.tensors[name].dims) for name in node.input[1:] if name in self.tensors] == [1, 1]
            and bool(self._products_after(node))
        )

    def centre_and_scale(self, norm: NodeProto, activations: np.ndarray) -> None:
        """Equalizes the output of a norm, in a copy of it, since a residual path may read it too."""
        products, mean = self._products_after(norm), activations.mean(axis=0)
        weights = [self._value(product, 1) for product in products]
        scales = _scales(activations - mean, np.concatenate(weights, axis=1), QUIETEST_NORMED)
        copy = helper.make_node(norm.op_type, norm.input, [f"{norm.output[0]}.balanced"])
        copy.attribute.extend(norm.attribute)
        self._set(copy, 1, self._value(norm, 1) / scales)
        self._set(copy, 2, (self._value(norm, 2) - mean) / scales)
        self._insert_before(norm, copy)
        for product, weight in zip(products, weights, strict=True):
            [add] = self._readers[product.output[0]]
            self._set(add, 1, self._value(add, 1) + mean @ weight)
            self._set(product, 1, weight * scales[:, None])
            product.input[0] = copy.output[0]

    def scale(self, product: NodeProto, activations: np.ndarray) -> None:
        weight = self._value(product, 1)
        scales = _scales(activations, weight, QUIETEST_HIDDEN)
        shrink = helper.make_node("Mul", [product.input[0], ""], [f"{product.output[0]}.balanced"])
        self._set(shrink, 1, 1 / scales)
        self._insert_before(product, shrink)
        self._set(product, 1, weight * scales[:, None])
        product.input[0] = shrink.output[0]

    def drop_unread(self) -> None:
        graph = self._graph
        read = {output.name for output in graph.output}
        for index, node in reversed(list(enumerate(graph.node))):
            if read.isdisjoint(node.output):
                del graph.node[index]
            else:
                read.update(node.input)
        for index, tensor in reversed(list(enumerate(graph.initializer))):
            if tensor.name not in read:
                del graph.initializer[index]

    def _products_after(self, norm: NodeProto) -> list[NodeProto]:
        """Lists the products that read the norm and have a bias, which can take up the mean."""
        return [
            node
            for node in self._readers[norm.output[0]]
            if node.op_type == "MatMul"
            and node.input[1] in self.tensors
            and len(self.tensors[node.input[1]].dims) == 2
            and [(add.op_type, add.input[-1] in self.tensors) for add in self._readers[node.output[0]]]
            == [("Add", True)]
        ]

    def _value(self, node: NodeProto, position: int) -> np.ndarray:
        return numpy_helper.to_array(self.tensors[node.input[position]])

    def _set(self, node: NodeProto, position: int, value: np.ndarray) -> None:
        """Replaces a constant input under a new name, since exporters share tensors that are equal."""
        node.input[position] = f"{node.output[0]}.{position}"
        self._graph.initializer.append(numpy_helper.from_array(value, node.input[position]))

    def _insert_before(self, node: NodeProto, new: NodeProto) -> None:
        self._graph.node.insert([each.output[0] for each in self._graph.node].index(node.output[0]), new)
