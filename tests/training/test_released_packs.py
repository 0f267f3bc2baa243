"""Packs of manifest format 1, laid out as the released `train` and `fit` wrote them, on tiny graphs."""

import json

import msgspec
import onnx
import pytest

from memeveil.files import checksum
from memeveil.models.pack import Pack
from memeveil_training.evaluation.judging import SETTINGS, Viewer
from memeveil_training.features import Features
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded
from tests.support.tiny_pack import HEADER, build_tiny_pack

GRAPHS = {
    "own": """(float[1, n] picture, float[1, m] caption, float[1, k] head) => (float[1, 1] scores) {
        scores = Mul(head, head)
    }""",
    "answers": """(float[1, 1] picture, float[1, 1] caption) => (float[1, 2] output) {
        usual = Constant <value_float = 0.05> ()
        rude = Sub(caption, usual)
        gain = Constant <value_float = 99.0> ()
        yes = Mul(rude, gain)
        no = Neg(yes)
        logits = Concat <axis = 1> (no, yes)
        output = Softmax(logits)
    }""",
    "scores": """(float[1, 2] answers) => (float[1, 1] output) {
        no, output = Split <axis = 1, num_outputs = 2> (answers)
    }""",
}


def format_1_pack(folder, command):
    ocr = msgspec.to_builtins(build_tiny_pack(folder).manifest.ocr)
    for name, text in GRAPHS.items():
        onnx.save(onnx.parser.parse_model(f"{HEADER}{name} {text}"), folder / f"{name}.onnx")

    def file(name):
        return {"from": "pack", "file": name, "sha256": checksum(folder / name)}

    def stage(name, graph, **inputs):
        feeds = {
            key: {"kind": "output", "stage": each} if isinstance(each, str) else each
            for key, each in inputs.items()
        }
        return {"name": name, "graph": file(f"{graph}.onnx"), "inputs": feeds}

    tokens = {"kind": "tokens", "tokenizer": file("tokenizer.json"), "length": 64}
    stages = [
        stage("picture", "colours", pixels={"kind": "pixels", "size": 8, "mean": [0] * 3, "std": [1] * 3}),
        stage("caption", "words", tokens=tokens),
    ]
    if command == "train":
        rest = {}
        stages += [
            stage("language", "words", tokens=tokens | {"overlap": 8}),
            stage("head", "verdict", redness="picture", rudeness="language"),
            stage("own", "own", picture="picture", caption="caption", head="head"),
        ]
    else:
        rest = {"tone": {"stage": "answers", "questions": {"offence": ["no", "yes"]}}}
        stages += [
            stage("answers", "answers", picture="picture", caption="caption"),
            stage("scores", "scores", answers="answers"),
        ]
    point = {"false_alarm_rate": 0.1, "thresholds": {"spam": 0.5}, "harmless_memes_flagged": 0.05}
    point |= {"ordinary_images_flagged": None, "caught": {"spam": 0.9}}
    manifest = {"format": 1, "name": command, "ocr": ocr, "stages": stages, "categories": ["spam"]}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"operating_points": [point]} | rest))
    return folder


@pytest.mark.parametrize("command", ["train", "fit"])
def test_it_is_judged_by_its_last_stage_at_every_setting_and_left_unchanged(tmp_path, command):
    folder = format_1_pack(tmp_path / "pack", command)
    written, pack = (folder / "manifest.json").read_bytes(), Pack.open(folder)
    memes = [encoded(draw_meme(text)).__bytes__ for text in (ABUSIVE, KIND)]
    outcomes = Viewer(pack, Features(tmp_path, folder)).outcomes("", memes, [*SETTINGS])
    for setting in SETTINGS:
        assert [each.category for each in outcomes.at(setting)] == ["spam", None]
        assert outcomes.passed(setting).tolist() == [False, True]
    assert pack.manifest.stage_for("scores") == pack.manifest.stages[-1]
    assert (folder / "manifest.json").read_bytes() == written
