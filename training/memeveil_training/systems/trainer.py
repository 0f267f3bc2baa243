"""The training loop of every system. A run that is killed goes on from its checkpoint, to the same result."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor

from memeveil_training.data.example import Split
from memeveil_training.errors import TrainingError
from memeveil_training.losses import answer_weights
from memeveil_training.systems.batches import Batches
from memeveil_training.systems.dataset import Dataset
from memeveil_training.systems.metrics import Metrics, matching_offsets, measure, task_scores
from memeveil_training.systems.network import Answers, Classifier, Network, through
from memeveil_training.systems.recipe import Recipe, Training
from memeveil_training.systems.views import Views

CHECKPOINT_SECONDS = 120.0
# Captions of like length share a batch, within this many batches, so that less of it is padding.
SORTED_TOGETHER = 16
SCORING_BATCH = 32
SAMPLE = {"frozen": 1024, "fine-tuned": 64}


@dataclass
class _Place:
    step: int = 0
    losses: list[float] = field(default_factory=list)
    # For each epoch: the training loss, the validation loss and the validation score.
    curves: list[tuple[float, float, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def epochs_since_best(self) -> int:
        return (
            int(len(self.curves) - 1 - np.argmax([score for *_, score in self.curves])) if self.curves else 0
        )


class Trainer:
    def __init__(self, recipe: Recipe, dataset: Dataset, batches: Batches) -> None:
        self._recipe, self._dataset, self._batches = recipe, dataset, batches
        self._settings = settings = recipe.training
        self._device = device_for(settings)
        torch.manual_seed(settings.seed)
        towers = {side: tower.module.eval() for side, tower in batches.towers.items()}
        rows = dataset.rows["train"]
        with torch.no_grad():
            sample = through(
                towers, batches.of(rows[torch.randperm(len(rows))[: SAMPLE[settings.backbones]]])
            )
        self.network = Network(towers, Classifier(recipe, sample)).to(self._device)
        self._weights = {
            question.name: (
                answer_weights(dataset.labels[question.name][rows], len(question.answers))
                if settings.balance
                else torch.ones(len(question.answers))
            ).to(self._device)
            for question in self.network.classifier.questions
        }
        self._half = half_precision(settings, self._device)
        self._steps = math.ceil(len(rows) / settings.batch)

    def fit(self, checkpoint: Path) -> list[tuple[float, float, float]]:
        """Leaves the network at its best epoch, and returns the curves."""
        settings, network = self._settings, self.network
        groups: list[dict[str, Any]] = [{"params": network.classifier.parameters(), "share": 1.0}]
        if network.towers:
            groups.append({"params": network.towers.parameters(), "share": settings.backbone_rate})
        kind = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
        optimizer = kind(groups, settings.rate, weight_decay=settings.weight_decay, fused=True)
        scaler = torch.GradScaler(self._device.type, enabled=self._half == torch.float16)
        parts: dict[str, Any] = {"network": network, "optimizer": optimizer, "scaler": scaler}
        place, saved_at = _Place(), time.monotonic()
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
            for name, part in parts.items():
                part.load_state_dict(saved[name])
            place = _Place(**saved["place"])
        last = settings.epochs * self._steps
        with Progress(console=Console(stderr=True), transient=True) as progress:
            bar = progress.add_task("training", total=last, completed=place.step)
            while place.step < last and place.epochs_since_best < settings.patience:
                epoch, done = divmod(place.step, self._steps)
                for rows in self._epoch(epoch)[done:]:
                    place.losses.append(self._step(rows, place.step, optimizer, scaler))
                    place.step += 1
                    progress.update(
                        bar, advance=1, description=f"epoch {epoch + 1}, loss {mean(place.losses):.3f}"
                    )
                    if place.step % self._steps == 0:
                        self._end_epoch(place)
                    if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                        state = {name: part.state_dict() for name, part in parts.items()}
                        torch.save(state | {"place": vars(place)}, draft := checkpoint.with_suffix(".part"))
                        draft.replace(checkpoint)
                        saved_at = time.monotonic()
        network.load_state_dict(place.best)
        if settings.decide == "matched":
            rows, logits = self._dataset.rows["validation"], self.logits("validation")
            offsets = [
                matching_offsets(each.numpy(), self._dataset.labels[name][rows].numpy())
                for name, each in logits.items()
            ]
            network.classifier.offsets.copy_(torch.from_numpy(np.concatenate(offsets)))
        return place.curves

    @torch.no_grad()
    def logits(self, split: Split) -> dict[str, Tensor]:
        self.network.eval()
        rows, lengths = self._dataset.rows[split], self._batches.lengths
        order = torch.arange(len(rows)) if lengths is None else lengths[rows].argsort(stable=True)
        parts = [self._answers(self._batches.of(batch)).logits for batch in rows[order].split(SCORING_BATCH)]
        return {
            name: torch.cat([part[name] for part in parts]).float().cpu()[order.argsort()]
            for name in parts[0]
        }

    def metrics(self, split: Split, logits: dict[str, Tensor]) -> dict[str, Metrics]:
        rows = self._dataset.rows[split]
        return {
            name: measure(self._dataset.labels[name][rows].numpy(), each.softmax(1).numpy())
            for name, each in logits.items()
        }

    def _epoch(self, epoch: int) -> list[Tensor]:
        generator, size = torch.Generator().manual_seed(self._seed_of(-1 - epoch)), self._settings.batch
        rows, lengths = self._dataset.rows["train"], self._batches.lengths
        rows = rows[torch.randperm(len(rows), generator=generator)]
        if lengths is not None:
            rows = torch.cat(
                [pool[lengths[pool].argsort(stable=True)] for pool in rows.split(SORTED_TOGETHER * size)]
            )
        batches = rows.split(size)
        return [batches[number] for number in torch.randperm(len(batches), generator=generator)]

    def _step(
        self, rows: Tensor, step: int, optimizer: torch.optim.Optimizer, scaler: torch.GradScaler
    ) -> float:
        torch.manual_seed(self._seed_of(step))  # So a checkpoint needs no generator's state.
        for group in optimizer.param_groups:
            group["lr"] = self._settings.rate * group["share"] * rate_share(self._settings, step, self._steps)
        self.network.train()
        loss = self._loss(self._answers(self._batches.of(rows, step // self._steps)), rows)
        if not loss.isfinite():
            raise TrainingError(f"The loss is not a number at step {step}. Lower training.rate.")
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return loss.item()

    def _end_epoch(self, place: _Place) -> None:
        logits = self.logits("validation")
        on_device = Answers({name: each.to(self._device) for name, each in logits.items()}, 0.0)
        loss = self._loss(on_device, self._dataset.rows["validation"]).item()
        scores = task_scores(self.metrics("validation", logits), self._recipe.tasks, self._settings.select)
        place.curves.append((mean(place.losses), loss, mean(scores.values())))
        place.losses = []
        if place.epochs_since_best == 0:
            place.best = {name: each.to("cpu", copy=True) for name, each in self.network.state_dict().items()}

    def _answers(self, inputs: Views) -> Answers:
        with torch.autocast(self._device.type, self._half, enabled=self._half is not None):
            answers: Answers = self.network(
                Views(*(None if each is None else each.to(self._device) for each in inputs))
            )
        return answers

    def _loss(self, answers: Answers, rows: Tensor) -> Tensor:
        labels = {name: each[rows].to(self._device) for name, each in self._dataset.labels.items()}
        return self.network.classifier.loss(answers, labels, self._weights)

    def _seed_of(self, number: int) -> int:
        # A generator keeps only 32 bits of its seed.
        return int(np.random.SeedSequence([self._settings.seed, number % 2**32]).generate_state(1)[0])


def device_for(settings: Training) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise TrainingError(
            'The recipe asks for CUDA, and torch finds no such device. Set training.device = "cpu".'
        )
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


def half_precision(settings: Training, device: torch.device) -> torch.dtype | None:
    """Most processors have no fast 16-bit arithmetic, so on them it must be asked for."""
    if settings.precision == "full" or (settings.precision == "auto" and device.type == "cpu"):
        return None
    lacks_bfloat = device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.float16 if lacks_bfloat else torch.bfloat16


def rate_share(settings: Training, step: int, steps_an_epoch: int) -> float:
    last = settings.epochs * steps_an_epoch
    warm_up = int(settings.warm_up * last)
    if step < warm_up:
        return (step + 1) / warm_up
    if settings.schedule == "linear":
        return (last - step) / (last - warm_up)
    if settings.schedule == "cosine-restarts":
        return (1 + math.cos(math.pi * (step / steps_an_epoch / settings.restart_epochs % 1))) / 2
    return 1.0
