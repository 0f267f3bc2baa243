"""Fills in labels that the hate sets lack, from a model trained on Jigsaw's toxic comments."""

import json
from dataclasses import replace
from pathlib import Path

import torch
from rich.progress import track
from transformers import AutoModelForSequenceClassification

from memeveil_training.data.grammar import Sentence
from memeveil_training.language.encoders import ENCODERS
from memeveil_training.language.model import Batcher, best_device, compute_type

TEACHER = ENCODERS["toxic-bert"]


def with_teacher_labels(sentences: list[Sentence], cache: Path) -> list[Sentence]:
    """It flags the mere name of a group as hate, so only its view of obscenity and insults is taken."""
    file = cache / "teacher.json"
    opinions: dict[str, dict[str, float]] = json.loads(file.read_bytes()) if file.exists() else {}
    if unseen := [entry.text for entry in sentences if entry.text not in opinions]:
        opinions |= _ask(unseen)
        file.with_suffix(".part").write_text(json.dumps(opinions))
        file.with_suffix(".part").replace(file)
    taught = []
    for entry in sentences:
        opinion = opinions[entry.text]
        labels = {"offensive": opinion["obscene"]}
        if not entry.labels.get("hate"):
            labels["bullying"] = max(opinion["insult"], opinion["threat"]) * (1 - opinion["identity_hate"])
        taught.append(replace(entry, labels=labels | dict(entry.labels)))
    return taught


@torch.inference_mode()
def _ask(texts: list[str]) -> dict[str, dict[str, float]]:
    repo, revision = TEACHER.model
    model = AutoModelForSequenceClassification.from_pretrained(repo, revision=revision, dtype=compute_type())
    model.to(best_device())
    names = [model.config.id2label[index] for index in range(model.config.num_labels)]
    batcher = Batcher(TEACHER)
    opinions = {}
    for batch in track(batcher.by_length(texts, 64), "teacher"):
        chosen = [texts[index] for index in batch]
        tokens, mask = (tensor.to(model.device) for tensor in batcher(chosen))
        for text, scores in zip(chosen, model(tokens, mask).logits.float().sigmoid().tolist(), strict=True):
            opinions[text] = dict(zip(names, scores, strict=True))
    return opinions
