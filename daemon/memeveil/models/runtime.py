"""The one place that knows ONNX Runtime's providers and session options."""

import ctypes
import os
import platform
import sys
from functools import cache
from pathlib import Path

import onnxruntime as ort

from memeveil.models.errors import ModelError

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

ort.set_default_logger_severity(3)


def has_nvidia_driver() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)


@cache
def wanted_providers() -> list[str]:
    """Asking for CUDA with no driver prints errors, so it is asked for only where it can work."""
    if CUDA in ort.get_available_providers() and has_nvidia_driver():
        ort.preload_dlls()
        return [CUDA, CPU]
    return [CPU]


def keep_to_cpu() -> None:
    """For the rest of this process. CUDA reads the variable when it is first asked for a device."""
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"


def open_session(model: Path, threads: int = 0) -> ort.InferenceSession:
    """`threads` 0 means one for each core."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    # Each session would hold on to its own largest need, though they take turns. It bought no speed.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    # The stages take turns. One that kept spinning would take the next one's cores, and the browser's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # OCR shapes differ on every call, and an exhaustive search would be repeated for each.
    cuda_options = {"cudnn_conv_algo_search": "HEURISTIC"}
    providers = [(name, cuda_options if name == CUDA else {}) for name in wanted_providers()]
    try:
        return ort.InferenceSession(str(model), options, providers=providers)
    except Exception as error:  # Its errors share no base class.
        raise ModelError(
            f"{model} cannot be loaded. If memeveil built that file, delete it to have it rebuilt. {error}"
        ) from error


def release_loading_memory() -> None:
    """glibc keeps what loading the models has freed, unless it is asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def provider_of(session: ort.InferenceSession) -> str:
    """What really runs: ONNX Runtime falls back to the CPU without a word."""
    return str(session.get_providers()[0]).removesuffix("ExecutionProvider")


def fold_constants(model: Path, target: Path) -> None:
    """Leaves every weight as the direct input of a MatMul, which is what the quantizers look for."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    ort.InferenceSession(str(model), options, providers=[CPU], disabled_optimizers=["MatMulAddFusion"])
