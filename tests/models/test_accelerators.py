"""The accelerator's path, as far as a processor can stand in for one."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

from memeveil.models import runtime
from memeveil.models.errors import DeviceLost
from memeveil.models.session import Batcher, OnnxSession

CUDA, DIRECTML, COREML = runtime.ACCELERATORS


@pytest.mark.parametrize(
    ("offered", "has_driver", "starts", "cpu_only", "expected"),
    [
        (CUDA, True, True, False, CUDA),
        (CUDA, False, True, False, None),
        (CUDA, True, False, False, None),
        (CUDA, True, True, True, None),
        (DIRECTML, False, True, False, DIRECTML),
        (COREML, False, True, False, COREML),
        (COREML, False, True, True, None),
    ],
)
def test_the_choice(monkeypatch, offered, has_driver, starts, cpu_only, expected):
    monkeypatch.setattr(runtime.ort, "get_available_providers", lambda: [offered, runtime.CPU])
    monkeypatch.setattr(runtime.ort, "preload_dlls", lambda: None)
    monkeypatch.setattr(runtime, "has_usable_nvidia_card", lambda: has_driver)
    monkeypatch.setattr(runtime, "_starts", lambda _provider: starts)
    monkeypatch.setattr(runtime, "_cpu_only", cpu_only)
    assert runtime.accelerator.__wrapped__() == expected


@pytest.mark.filterwarnings("ignore:Specified provider", "ignore:Duplicate provider")
def test_a_provider_that_is_passed_over_does_not_count():
    assert runtime._starts(runtime.CPU) and not runtime._starts("MadeUpExecutionProvider")


@pytest.fixture
def bound(tmp_path, monkeypatch):
    """A model that takes the accelerator's path through binding and batching, on the processor."""
    graph = (
        '<ir_version: 10, opset_import: ["": 20]> g (float[n, 2] x) => (float[n, 2] y) { y = Reciprocal(x) }'
    )
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "model.onnx")
    monkeypatch.setattr(runtime, "accelerator", lambda: DIRECTML)
    with pytest.warns(UserWarning, match="not in available provider"):
        return OnnxSession(tmp_path / "model.onnx", 1)


def test_bound_calls_get_their_own_rows_and_the_provider_that_runs_is_named(bound):
    inputs = np.arange(1, 201, dtype=np.float32).reshape(100, 1, 2)
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_allclose([*pool.map(lambda x: bound.run({"x": x})["y"], inputs)], 1 / inputs)
    assert bound.provider == "CPU"


@pytest.mark.parametrize("x", [np.zeros((1, 2), np.float32), np.ones((1, 3), np.float32)])
def test_an_overflow_or_an_error_there_is_a_lost_device(bound, x):
    with pytest.raises(DeviceLost):
        bound.run({"x": x})


def test_calls_that_wait_together_share_a_batch_by_shape():
    batches, release = [], threading.Event()

    def run(feed):
        release.wait(30)
        batches.append(feed["x"].shape)
        return {"y": -feed["x"]}

    batcher = Batcher(run, largest=4)
    inputs = [np.full((1, width), number) for number, width in enumerate([9, 2, 3, 2, 2, 3, 2, 2])]
    with ThreadPoolExecutor(8) as pool:
        results = [pool.submit(batcher, {"x": inputs[0]})]
        while not batcher._turn.locked():
            time.sleep(0.001)
        results += [pool.submit(batcher, {"x": x}) for x in inputs[1:]]
        while sum(feed["x"].size != 9 for feed in batcher._waiting.copy().values()) < 7:
            time.sleep(0.001)
        release.set()
    assert sorted(batches) == [(1, 2), (1, 9), (2, 3), (4, 2)]
    assert all((result.result()["y"] == -x).all() for result, x in zip(results, inputs, strict=True))
