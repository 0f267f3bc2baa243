"""Writes the default pack again, with a probe as its last stage."""

import shutil
from pathlib import Path

import msgspec
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from memeveil.models.manifest import Input, OperatingPoint, Output, PackFile, Stage
from memeveil.models.pack import MANIFEST, Pack
from memeveil.models.sources import checksum
from memeveil_training.own.probe import EMPHASIS, SCORE_MARGIN, Probe

GRAPH = "own.onnx"
OPSET = 18


def export_pack(
    base: Pack, probe: Probe, categories: list[str], points: list[OperatingPoint], folder: Path
) -> Pack:
    """The manifest comes last, so a run that is stopped leaves nothing that passes for the new pack."""
    shutil.copytree(
        base.folder,
        folder,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(MANIFEST),
        copy_function=shutil.copyfile,
    )
    onnx.save(_graph(probe), folder / GRAPH)
    inputs: dict[str, Input] = {name: Output(name) for name in EMPHASIS}
    stages = [
        *(
            msgspec.structs.replace(each, role=None) if each.role == "scores" else each
            for each in base.manifest.stages
        ),
        Stage("own", PackFile(GRAPH, checksum(folder / GRAPH)), inputs, role="scores"),
    ]
    changes = {
        "name": folder.resolve().name,
        "stages": stages,
        "categories": categories,
        "operating_points": points,
        "gate": None,  # It estimates the default pack's scores, not these.
    }
    pack = Pack(folder, msgspec.structs.replace(base.manifest, **changes))
    pack.save()
    return pack


def _graph(probe: Probe) -> onnx.ModelProto:
    constants = {
        "low": SCORE_MARGIN,
        "high": 1 - SCORE_MARGIN,
        "one": 1,
        "weights": probe.weights,
        "offsets": probe.offsets,
    }
    constants |= {f"{name}.emphasis": emphasis for name, emphasis in EMPHASIS.items()}
    sources = {name: name for name in EMPHASIS} | {"head": "log_odds"}
    nodes = [
        helper.make_node("Clip", ["head", "low", "high"], ["chance"]),
        helper.make_node("Sub", ["one", "chance"], ["against"]),
        helper.make_node("Div", ["chance", "against"], ["odds"]),
        helper.make_node("Log", ["odds"], ["log_odds"]),
        *(
            helper.make_node("Mul", [source, f"{name}.emphasis"], [f"{name}.part"])
            for name, source in sources.items()
        ),
        helper.make_node("Concat", [f"{name}.part" for name in EMPHASIS], ["features"], axis=1),
        helper.make_node("Gemm", ["features", "weights", "offsets"], ["logits"]),
        helper.make_node("Sigmoid", ["logits"], ["scores"]),
    ]
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None]) for name in [*EMPHASIS, "scores"]
    )
    tensors = [
        numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()
    ]
    graph = helper.make_graph(nodes, "own", inputs, [output], tensors)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
