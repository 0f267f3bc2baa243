from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from memeveil.models import build, runtime
from memeveil.models.manifest import PackFile, Stage
from memeveil.models.quantize import VARIANTS
from memeveil.models.shelf import Shelf
from memeveil.models.sources import checksum

RNG = np.random.default_rng(0)
WEIGHTS = {"table": RNG.normal(size=(8000, 128)), "layer": RNG.normal(size=(256, 128))}
ADAPTER = {"layer.up": RNG.normal(size=(256, 2)), "layer.down": RNG.normal(size=(2, 128))}
TOKENS = np.array([[3, 7999, 0, 42]])
GRAPH = """<ir_version: 10, opset_import: ["": 20]>
tiny (int64[1, n] tokens) => (float[1, n, 256] output) {
    rows = Gather(table, tokens)
    turned = Transpose(layer)
    output = MatMul(rows, turned)
}"""


@pytest.fixture
def stage(tmp_path):
    model = onnx.parser.parse_model(GRAPH)
    for name, values in WEIGHTS.items():
        model.graph.initializer.add(name=name, dims=values.shape, data_type=1, data_location="EXTERNAL")
    (tmp_path / "graph").write_bytes(model.SerializeToString())
    for name, tensors in (("weights", WEIGHTS), ("adapter", ADAPTER)):
        save_file(tensors, tmp_path / name)
    graph, weights, adapter = (
        PackFile(name, checksum(tmp_path / name)) for name in ("graph", "weights", "adapter")
    )
    return Stage("tiny", graph, {}, weights, adapter, quantize=True)


@pytest.mark.parametrize("variant", [*VARIANTS, None])
def test_a_built_stage_is_small_and_computes_the_adapted_weights(stage, tmp_path, variant):
    model = Shelf(tmp_path / "shelf", variant).model_for(stage, tmp_path)
    [output] = runtime.open_session(model).run(None, {"tokens": TOKENS})
    expected = WEIGHTS["table"][TOKENS] @ (WEIGHTS["layer"] + ADAPTER["layer.up"] @ ADAPTER["layer.down"]).T
    assert np.linalg.norm(output - expected) < 0.03 * np.linalg.norm(expected)
    assert model.stat().st_size < 0.3 * 4 * sum(values.size for values in WEIGHTS.values())


def test_an_interrupted_build_leaves_nothing_and_a_finished_one_needs_no_source(stage, tmp_path, monkeypatch):
    def half_written(_source, target):
        target.write_bytes(b"half")
        raise KeyboardInterrupt

    shelf = Shelf(tmp_path / "shelf", "blockwise")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(VARIANTS, "blockwise", half_written)
        shelf.model_for(stage, tmp_path)
    assert shelf.find(stage) is None
    built = shelf.model_for(stage, tmp_path)
    (tmp_path / "weights").unlink()
    assert shelf.model_for(stage, tmp_path) == built


@pytest.mark.parametrize(
    ("seconds", "chosen"), [((148, 145), "faithful"), ((977, 513), "rough"), ((50, 90), "faithful")]
)
def test_the_faster_variant_is_kept_unless_the_gain_is_noise(seconds, chosen):
    assert build.choose(dict(zip([Path("faithful"), Path("rough")], seconds, strict=True))) == Path(chosen)


def test_cuda_is_asked_for_only_with_a_driver_and_the_provider_that_runs_is_reported(
    stage, tmp_path, monkeypatch
):
    choose = runtime.wanted_providers.__wrapped__
    monkeypatch.setattr(runtime.ort, "get_available_providers", lambda: [runtime.CUDA, runtime.CPU])
    monkeypatch.setattr(runtime.ort, "preload_dlls", lambda: None)
    for has_driver, expected in ((True, [runtime.CUDA, runtime.CPU]), (False, [runtime.CPU])):
        monkeypatch.setattr(runtime, "has_nvidia_driver", lambda found=has_driver: found)
        assert choose() == expected
    monkeypatch.undo()

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(runtime, "wanted_providers", lambda: [runtime.CUDA, runtime.CPU])
    model = Shelf(tmp_path / "shelf").model_for(stage, tmp_path)
    assert model.name.endswith(".blockwise.onnx")
    assert runtime.provider_of(runtime.open_session(model)) == "CPU"
