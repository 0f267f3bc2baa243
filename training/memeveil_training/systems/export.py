"""Exports a trained system as a pack: its backbones, every answer's chance, and the categories' scores."""

import shutil
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from memeveil.models.manifest import FORMAT, Input, Manifest, Ocr, Output, PackFile, Stage, Tokens, Tone
from memeveil.models.pack import Pack
from memeveil_training.calibration import points_from_labels
from memeveil_training.data.example import CATEGORIES
from memeveil_training.data.questions import Question
from memeveil_training.export.graph import export_graph
from memeveil_training.systems.network import Classifier
from memeveil_training.systems.views import Views

LONGEST_CAPTION = 512


class _Chances(nn.Module):
    def __init__(self, classifier: Classifier, sides: list[str]) -> None:
        super().__init__()
        self.classifier, self.sides = classifier, sides

    def forward(self, *features: Tensor) -> Tensor:
        return chances_of(self.classifier(Views(**dict(zip(self.sides, features, strict=True)))).logits)


def chances_of(logits: dict[str, Tensor]) -> Tensor:
    return torch.cat([each.softmax(1) for each in logits.values()], dim=1)


def export_system(
    classifier: Classifier,
    backbones: list[tuple[Stage, Path]],
    ocr: Ocr,
    sample: Views,
    validation: tuple[dict[str, Tensor], dict[str, Tensor]],
    folder: Path,
) -> Pack:
    """`sample` is the backbones' output for one meme, and `validation` that split's logits and labels."""
    folder.mkdir(exist_ok=True)
    for stage, source in backbones:
        tokenizers = [each.tokenizer for each in stage.inputs.values() if isinstance(each, Tokens)]
        for file in [stage.graph, *tokenizers]:
            if isinstance(file, PackFile):
                shutil.copyfile(source / file.file, folder / file.file)
    inputs = {stage.name: getattr(sample, stage.name) for stage, _ in backbones}
    length = {1: torch.export.Dim("length", min=2, max=LONGEST_CAPTION)}
    shapes = tuple(length if name == "caption" and each.ndim == 3 else None for name, each in inputs.items())
    chances = _Chances(classifier.cpu(), list(inputs))
    graph = export_graph(
        chances, inputs, folder / "answers.onnx", dynamic_shapes=(shapes,) if any(shapes) else None
    )
    feeds: dict[str, Input] = {name: Output(name) for name in inputs}

    questions, (logits, labels) = classifier.questions, validation
    flagging = _flagging(questions)
    picker = _picker(questions, flagging)
    scores = export_graph(picker, {"answers": torch.zeros(1, picker.in_features)}, folder / "scores.onnx")
    stages = [*(stage for stage, _ in backbones), Stage("answers", graph, feeds)]
    targets = np.stack([np.isin(labels[each.name], each.flagged) for each in flagging], axis=1)
    categories = [question.category for question in flagging]
    manifest = Manifest(
        FORMAT,
        folder.resolve().parent.name,
        ocr,
        [*stages, Stage("scores", scores, {"answers": Output("answers")}, role="scores")],
        categories,
        points_from_labels(picker(chances_of(logits)).detach().numpy(), targets, categories),
        tone=Tone("answers", {question.name: list(question.answers) for question in questions}),
    )
    (pack := Pack(folder, manifest)).save()
    return pack


def _flagging(questions: list[Question]) -> list[Question]:
    """The first question for each of the product's categories. With none, it is the very first."""
    first = {each.category: each for each in reversed(questions) if each.category in CATEGORIES}
    return list(first.values()) or questions[:1]


def _picker(questions: list[Question], flagging: list[Question]) -> nn.Linear:
    """Adds up the chances of each category's answers."""
    rows = [
        [
            asked == each and answer in each.flagged
            for asked in questions
            for answer in range(len(asked.answers))
        ]
        for each in flagging
    ]
    picker = nn.Linear(len(rows[0]), len(rows), bias=False)
    picker.weight.data = torch.tensor(rows, dtype=torch.float32)
    return picker
