"""The one place that knows ONNX Runtime's providers and session options."""

from collections import Counter
from functools import cache
from pathlib import Path

import onnxruntime as ort

from memeveil.computer import has_usable_nvidia_card
from memeveil.models.errors import DeviceLost, ModelError

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
# In order of preference, each with the name that people know and its options.
ACCELERATORS = {
    # OCR shapes differ on every call, and an exhaustive search would be repeated for each.
    CUDA: ("CUDA", {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"}),
    "DmlExecutionProvider": ("DirectML", {}),
    # It is slow on shapes that change, so the OCR and the language branch stay on the processor.
    "CoreMLExecutionProvider": ("CoreML", {"ModelFormat": "MLProgram", "RequireStaticInputShapes": "1"}),
}
# What a tower's graph calls its first dimension, if it takes several inputs at once.
BATCH = "batch"
# One block with room for a strip's largest tile. Only the pages that are touched take memory.
ARENA = {"initial_chunk_size_bytes": 2**27, "max_dead_bytes_per_chunk": 2**16}

_cpu_only = False
ort.disable_telemetry_events()  # On Windows it ignores ORT_DISABLE_TELEMETRY.
ort.set_default_logger_severity(3)
ort.create_and_register_allocator(
    ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT),
    ort.OrtArenaCfg(ARENA),
)


@cache
def accelerator() -> str | None:
    """Names the best provider that works here, if any. Asking for CUDA with no driver would print errors."""
    offered = [] if _cpu_only else [name for name in ACCELERATORS if name in ort.get_available_providers()]
    if CUDA in offered and has_usable_nvidia_card():
        ort.preload_dlls()
        return CUDA if _starts(CUDA) else None
    return next((name for name in offered if name != CUDA and _starts(name)), None)


def _starts(provider: str) -> bool:
    """Tries a provider. Without its libraries one is still offered, then passed over without a word."""
    from onnx import parser

    graph = '<ir_version: 8, opset_import: ["": 18]> probe (float[4] x) => (float[4] y) { y = Relu(x) }'
    try:
        session = ort.InferenceSession(
            parser.parse_model(graph).SerializeToString(), _options(1), [provider, CPU]
        )
    except Exception:  # Its errors share no base class.
        return False
    return provider in session.get_providers()


def keep_to_cpu() -> None:
    """Stops this process from using a graphics card, for as long as it lives."""
    global _cpu_only
    _cpu_only = True
    accelerator.cache_clear()


def open_session(model: Path, threads: int = 0, provider: str | None = None) -> ort.InferenceSession:
    """Loads a model. `threads` 0 means one a core. With no `provider` it runs on the processor."""
    options = _options(threads)
    if provider:
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    else:
        _share_one_arena(options)
    if provider != CUDA:
        options.add_free_dimension_override_by_name(BATCH, 1)
    providers = [*([(provider, ACCELERATORS[provider][1])] if provider else []), CPU]
    try:
        return ort.InferenceSession(str(model), options, providers=providers, enable_fallback=False)
    except Exception as error:  # Its errors share no base class.
        if provider:
            raise DeviceLost(str(error)) from error
        raise ModelError(f"{model} cannot be loaded: {error}") from error


def _options(threads: int) -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    # Each session would hold on to its own largest need. DirectML also forbids the pattern.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    # Stages run side by side. A thread that spun would take another's core, or the browser's.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _share_one_arena(options: ort.SessionOptions) -> None:
    """Puts all sessions' tensors in one arena. On the C heap, gaps double what the detector takes."""
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.enable_mem_reuse = False  # It would hold a tensor's memory for a later one of that shape.


def provider_of(session: ort.InferenceSession) -> str:
    """Names what really runs a session: an accelerator leaves out whatever it has no kernel for."""
    if session.get_providers() == [CPU]:
        return "CPU"
    nodes: Counter[str] = Counter()
    for part in session.get_provider_graph_assignment_info():
        nodes[part.ep_name] += sum(
            node.op_type.endswith(("Conv", "Gemm", "MatMul")) for node in part.get_nodes()
        )
    busiest = max(nodes, key=nodes.__getitem__, default=CPU)
    return ACCELERATORS[busiest][0] if busiest in ACCELERATORS else "CPU"


def fold_constants(model: Path, target: Path, *, one_at_a_time: bool) -> None:
    """Leaves every weight as the direct input of a MatMul, which is what the quantizers look for."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    if one_at_a_time:
        options.add_free_dimension_override_by_name(BATCH, 1)
    ort.InferenceSession(str(model), options, providers=[CPU], disabled_optimizers=["MatMulAddFusion"])
