"""Fine-tunes a text classifier, phase by phase."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from memeveil.models.pack import fingerprint
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.language.model import TextClassifier
from memeveil_training.language.phases import Phase
from memeveil_training.loop import Optimization, device_for, fastest_half, optimize
from memeveil_training.losses import label_matrix, masked_cross_entropy

BATCH = 48
WARM_UP_STEPS = 40
# The read-out starts from nothing, so it learns this many times as fast as the encoder.
READ_OUT_SPEED = 10

Model = TypeVar("Model", bound=TextClassifier)
# Each phase with its rows.
Course = Sequence[tuple[Phase, list[Sentence]]]


def course_name(course: Course) -> str:
    """Names a course by all that it teaches."""
    name = ""
    for phase, rows in course:
        name = fingerprint(name, phase.rates, [(row.text, sorted(row.labels.items())) for row in rows])
    return name


def fit(make: Callable[[], Model], course: Course, cache: Path) -> Model:
    """Trains a new model. Each phase has a checkpoint, which a change to a later phase leaves valid."""
    torch.manual_seed(0)
    model = make()
    for count, (phase, rows) in enumerate(course, 1):
        _train(model, phase, rows, cache / f"language-{course_name(course[:count])}.pt")
    return model


def predict(model: TextClassifier, texts: Sequence[str]) -> Tensor:
    """Gives a row of logits for each text."""
    ids = [model.ids(text) for text in texts]
    logits = torch.empty(len(ids), len(TEXT_LABELS))
    with torch.no_grad():
        for batch in _batches_of_one_length(ids):
            logits[batch] = _logits(model, [ids[index] for index in batch]).cpu()
    return logits


def _logits(model: TextClassifier, rows: list[list[int]]) -> Tensor:
    device = model.read_out.weight.device
    half = fastest_half(device)
    with torch.autocast(device.type, half, enabled=half is not None):
        logits: Tensor = model(rows)
    return logits.float()


def _train(model: TextClassifier, phase: Phase, rows: list[Sentence], checkpoint: Path) -> None:
    ids = [model.ids(row.text) for row in rows]
    batches = _batches_of_one_length(ids)
    first, last = phase.rates
    settings = Optimization(
        rate=first,
        weight_decay=0.01,
        schedule="ramp",
        final_rate=last / first,
        warm_up=min(WARM_UP_STEPS / len(batches), 0.5),
        clip=1.0,
        batch=BATCH,
        epochs=1,
    )
    device = device_for(settings)
    labels = label_matrix((row.labels for row in rows), TEXT_LABELS).to(device)
    optimize(
        model.to(device),
        settings,
        lambda _epoch: batches,
        lambda batch, _epoch: masked_cross_entropy(_logits(model, [ids[at] for at in batch]), labels[batch]),
        groups=[(model.encoder.parameters(), 1), (model.read_out.parameters(), READ_OUT_SPEED)],
        checkpoint=checkpoint,
    )


def _batches_of_one_length(ids: list[list[int]]) -> list[list[int]]:
    """So that no time goes on padding."""
    rng = random.Random(0)
    order = sorted(rng.sample(range(len(ids)), len(ids)), key=lambda index: len(ids[index]))
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    rng.shuffle(batches)
    return batches
