"""Trains the adapter on text alone, so that any set of memes can later be left out of training."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from sklearn.metrics import roc_auc_score
from transformers import get_linear_schedule_with_warmup

from memeveil.models.pack import fingerprint
from memeveil_training.data.contrasts import SOURCE as CONTRASTS
from memeveil_training.data.example import Split, stable_share, words_of
from memeveil_training.data.grammar import Sentence
from memeveil_training.data.noise import spoil
from memeveil_training.language.encoders import ENCODERS
from memeveil_training.language.model import TEXT_CATEGORIES, LanguageModel, best_device
from memeveil_training.language.teacher import with_teacher_labels
from memeveil_training.losses import label_matrix, masked_cross_entropy

BATCH = 32
MOST_WORDS = 40
TAUGHT_SHARE = 0.2
# Three quarters of these tweets are the same few obscenities.
DAVIDSON_SHARE = 0.1
REPLAYED_SHARE = 0.15
SAVE_EVERY = 50


@dataclass(frozen=True)
class Recipe:
    encoder: str = "toxic-bert"
    epochs: float = 1.3
    rate: float = 5e-4
    # False trains the read-out alone, on frozen features.
    adapt: bool = True


def chosen_sentences(sentences: list[Sentence], split: Split) -> list[Sentence]:
    def wanted(entry: Sentence) -> bool:
        if entry.source == "davidson" and "hate" not in entry.labels:
            return stable_share(f"kept {entry.text}") < DAVIDSON_SHARE
        if entry.source == "davidson":
            return stable_share(f"kept {entry.text}") < 0.4
        return len(words_of(entry.text)) <= MOST_WORDS

    return [entry for entry in sentences if entry.split == split and wanted(entry)]


def fit_language(recipe: Recipe, sentences: list[Sentence], cache: Path) -> LanguageModel:
    rows = [entry for entry in chosen_sentences(sentences, "train") if entry.source != CONTRASTS]
    torch.manual_seed(0)
    model = LanguageModel(ENCODERS[recipe.encoder], adapt=recipe.adapt).to(best_device())
    _train(model, recipe, _with_some_taught(rows, cache), cache)
    return finish_on_contrasts(model, recipe, sentences, cache)


def finish_on_contrasts(
    model: LanguageModel, recipe: Recipe, sentences: list[Sentence], cache: Path
) -> LanguageModel:
    """One more pass, on minimal pairs. Some of every other set is replayed, so that it is not forgotten."""
    rows = [
        entry
        for entry in chosen_sentences(sentences, "train")
        if entry.source == CONTRASTS or stable_share(f"replayed {entry.text}") < REPLAYED_SHARE
    ]
    _train(model, replace(recipe, epochs=1), _with_some_taught(rows, cache), cache)
    return model.eval()


def _train(model: LanguageModel, recipe: Recipe, rows: list[Sentence], cache: Path) -> None:
    """Goes on from the last checkpoint, which for a finished run is its result."""
    batches = _batches(rows, model, recipe.epochs)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], recipe.rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 16, len(batches))

    # Named by its start too, since one pass goes on from another.
    start = model.read_out.weight.sum().item()
    checkpoint = cache / f"language-{fingerprint(recipe, start, [entry.text for entry in rows])}.pt"
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = schedule.last_epoch
    for step in track(range(done + 1, len(batches) + 1), f"language ({recipe.encoder})"):
        texts, labels = batches[step - 1]
        masked_cross_entropy(model(texts), labels.to(best_device())).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % SAVE_EVERY == 0 or step == len(batches):
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            torch.save({"model": model.trained_tensors(), **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)


@torch.inference_mode()
def hate_auroc_by_source(model: LanguageModel, sentences: list[Sentence]) -> dict[str, float]:
    found = {}
    for source in ("dynahate", "toxigen", "phrases", CONTRASTS):
        rows = [entry for entry in sentences if entry.source == source]
        scores = np.zeros(len(rows))
        for batch in model.batcher.by_length([entry.text for entry in rows], BATCH):
            scores[batch] = model([rows[index].text for index in batch])[:, 0].cpu()
        found[source] = float(roc_auc_score([entry.labels["hate"] for entry in rows], scores))
    return found


def _with_some_taught(rows: list[Sentence], cache: Path) -> list[Sentence]:
    def needs_teaching(entry: Sentence) -> bool:
        return entry.source in ("dynahate", "toxigen") and stable_share(f"taught {entry.text}") < TAUGHT_SHARE

    taught = with_teacher_labels([entry for entry in rows if needs_teaching(entry)], cache)
    return taught + [entry for entry in rows if not needs_teaching(entry)]


def _batches(
    rows: list[Sentence], model: LanguageModel, epochs: float
) -> list[tuple[list[str], torch.Tensor]]:
    rng = random.Random(0)
    batches = []
    for epoch in range(int(np.ceil(epochs))):
        drawn = rng.sample(rows, round(len(rows) * min(1, epochs - epoch)))
        texts = [spoil(entry.text, rng) for entry in drawn]
        labels = label_matrix((entry.labels for entry in drawn), TEXT_CATEGORIES)
        positions = model.batcher.by_length(texts, BATCH)
        rng.shuffle(positions)
        batches += [([texts[index] for index in batch], labels[batch]) for batch in positions]
    return batches
