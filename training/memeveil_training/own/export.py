"""Writes a pack again, with a probe as the stage that gives its scores."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from msgspec.structs import replace
from onnx import TensorProto, helper, numpy_helper

from memeveil.files import checksum
from memeveil.models.manifest import TOPICS_OUTPUT, Input, OperatingPoint, Output, PackFile, Stage
from memeveil.models.pack import MANIFEST, Pack
from memeveil_training.own.probe import SCORE_MARGIN, Probe

GRAPH = "own.onnx"
OPSET = 18


def copy_files(base: Pack, folder: Path) -> None:
    """Copies all but the manifest, so a run that is stopped leaves nothing that passes for the new pack."""
    shutil.copytree(
        base.folder,
        folder,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(MANIFEST),
        copy_function=shutil.copyfile,
    )


def with_probe(
    base: Pack, parts: Sequence[Output], probe: Probe, points: list[OperatingPoint], folder: Path
) -> Pack:
    """Writes the probe into a copy of the base's files. The base's trained topics pass through it."""
    manifest = base.manifest
    inputs: dict[str, Input] = {f"part{number}": part for number, part in enumerate(parts)}
    onnx.save(_graph(probe, list(inputs), has_topics=bool(manifest.trained_topics)), folder / GRAPH)
    if manifest.trained_topics:
        inputs["base_topics"] = Output(manifest.stage_for("scores").name, TOPICS_OUTPUT)
    stages = [replace(stage, role=None) if stage.role == "scores" else stage for stage in manifest.stages]
    own = Stage("own", PackFile(GRAPH, checksum(folder / GRAPH)), inputs, role="scores")
    changes = {
        "name": folder.resolve().name,
        "stages": [*stages, own],
        "categories": list(points[0].thresholds),
        "operating_points": points,
        "gate": None,  # It estimates the base's scores, not these.
    }
    return Pack(folder, replace(manifest, **changes))


def _graph(probe: Probe, parts: list[str], *, has_topics: bool) -> onnx.ModelProto:
    *encoded, base_scores = parts
    constants = {
        "low": SCORE_MARGIN,
        "high": 1 - SCORE_MARGIN,
        "one": 1,
        "weights": probe.weights,
        "offsets": probe.offsets,
    }
    nodes = [
        *(helper.make_node("ReduceMean", [name, "windows"], [f"{name}.mean"]) for name in encoded),
        helper.make_node("ReduceMax", [base_scores, "windows"], ["highest"]),
        helper.make_node("Clip", ["highest", "low", "high"], ["chance"]),
        helper.make_node("Sub", ["one", "chance"], ["against"]),
        helper.make_node("Div", ["chance", "against"], ["odds"]),
        helper.make_node("Log", ["odds"], ["log_odds"]),
        helper.make_node("Concat", [*(f"{name}.mean" for name in encoded), "log_odds"], ["features"], axis=1),
        helper.make_node("Gemm", ["features", "weights", "offsets"], ["logits"]),
        helper.make_node("Sigmoid", ["logits"], ["scores"]),
    ]
    names = [[*parts], ["scores"]]
    if has_topics:
        nodes.append(helper.make_node("Identity", ["base_topics"], [TOPICS_OUTPUT]))
        names = [[*parts, "base_topics"], ["scores", TOPICS_OUTPUT]]
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in side]
        for side in names
    )
    tensors = [
        numpy_helper.from_array(np.array([0], np.int64), "windows"),
        *(numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()),
    ]
    graph = helper.make_graph(nodes, "own", inputs, outputs, tensors)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
