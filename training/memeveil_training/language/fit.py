"""Fine-tunes the language model on text alone, a phase at a time."""

import random
from pathlib import Path

import torch

from memeveil.models.pack import fingerprint
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.language.curriculum import Phase
from memeveil_training.language.model import LanguageModel
from memeveil_training.loop import Optimization, device_for, optimize
from memeveil_training.losses import label_matrix, masked_cross_entropy

BATCH = 32
WARM_UP_STEPS = 40
# The read-out starts from nothing, so it learns this many times as fast as the encoder.
READ_OUT_SPEED = 10


def fit_language(curriculum: list[tuple[Phase, list[Sentence]]], cache: Path) -> LanguageModel:
    """Each phase has a checkpoint, named by all that it and the earlier ones learn from."""
    torch.manual_seed(0)
    model = LanguageModel()
    name = ""
    for phase, rows in curriculum:
        name = fingerprint(name, phase.rates, [(row.text, sorted(row.labels.items())) for row in rows])
        _train(model, phase, rows, cache / f"language-{name}.pt")
    return model.cpu()


def _train(model: LanguageModel, phase: Phase, rows: list[Sentence], checkpoint: Path) -> None:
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
        lambda batch, _epoch: masked_cross_entropy(model([ids[index] for index in batch]), labels[batch]),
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
