import numpy as np
import onnx
import pytest

from memeveil.models import runtime
from memeveil.models.quantize import VARIANTS
from memeveil.models.smooth_quant import equalize_channels

# The norm also feeds a residual path and a product with no bias, and two products share their bias.
BLOCK = """<ir_version: 10, opset_import: ["": 20]>
block (float[1, n, 64] x) => (float[1, n, 64] y) {
    normed = LayerNormalization(x, gain, shift)
    a = MatMul(normed, up)
    b = Add(a, bias)
    c = MatMul(normed, beside)
    d = Add(c, bias)
    e = Mul(b, d)
    hidden = Relu(e)
    f = MatMul(hidden, down)
    g = MatMul(normed, plain)
    y = Sum(f, g, normed)
}"""
SHAPES = {
    "gain": 64,
    "shift": 64,
    "bias": 128,
    "up": (64, 128),
    "beside": (64, 128),
    "down": (128, 64),
    "plain": (64, 64),
}


def save_block(path, rng, huge=1.0):
    """Channel 3 of the norm is `huge` times the others, and the weights that read it are as much smaller."""
    values = {name: rng.normal(size=shape).astype(np.float32) for name, shape in SHAPES.items()}
    values["gain"][3], values["plain"] = huge, values["plain"] / 100
    for name in ("up", "beside", "plain"):
        values[name][3] /= huge
    model = onnx.parser.parse_model(BLOCK)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(each, name) for name, each in values.items())
    onnx.save(model, path)


def tokens(rng):
    return {"x": rng.normal(size=(1, 20, 64)).astype(np.float32)}


def output(path, feed):
    return runtime.open_session(path).run(None, feed)[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_balanced_model_computes_the_same(tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "block.onnx"
    save_block(path, rng, huge=rng.uniform(1, 100))
    before = output(path, feed := tokens(rng))
    equalize_channels(path, [tokens(rng)])
    onnx.checker.check_model(model := onnx.load(path))
    assert {"up", "beside", "down"}.isdisjoint(tensor.name for tensor in model.graph.initializer)
    [after] = runtime.open_session(path).run(None, feed)
    assert np.linalg.norm(after - before) < 1e-5 * np.linalg.norm(before)


def test_one_huge_channel_does_not_crush_the_others(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "block.onnx"
    save_block(path, rng, huge=50)
    exact = output(path, feed := tokens(rng))

    def error():
        VARIANTS["dynamic"](path, tmp_path / "small.onnx")
        return np.linalg.norm(output(tmp_path / "small.onnx", feed) - exact)

    plain = error()
    equalize_channels(path, [tokens(rng)])
    assert error() < plain / 3
