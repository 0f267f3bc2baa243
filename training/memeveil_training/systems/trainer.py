"""Gives the training loop a system's network, batches, loss and validation score."""

from pathlib import Path
from statistics import mean

import numpy as np
import torch
from torch import Tensor

from memeveil_training.data.example import Split
from memeveil_training.loop import EpochFigures, device_for, half_precision, optimize, seed_of
from memeveil_training.losses import answer_weights
from memeveil_training.systems.batches import Batches
from memeveil_training.systems.dataset import Dataset
from memeveil_training.systems.metrics import Metrics, matching_offsets, measure, task_scores
from memeveil_training.systems.network import Answers, Classifier, Network, through
from memeveil_training.systems.recipe import Recipe
from memeveil_training.systems.views import Views

# Captions of like length share a batch, within this many batches, so that less of it is padding.
SORTED_TOGETHER = 16
SCORING_BATCH = 32
SAMPLE = {"frozen": 1024, "fine-tuned": 64}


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

    def fit(self, checkpoint: Path) -> list[EpochFigures]:
        """Leaves the network at its best epoch, and returns the curves."""
        settings, network = self._settings, self.network
        groups = [(network.classifier.parameters(), 1.0)]
        if network.towers:
            groups.append((network.towers.parameters(), settings.backbone_rate))
        curves = optimize(
            network,
            settings,
            self._epoch,
            self._training_loss,
            groups=groups,
            validate=self._validate,
            checkpoint=checkpoint,
        )
        if settings.decide == "matched":
            rows, logits = self._dataset.rows["validation"], self.logits("validation")
            offsets = [
                matching_offsets(each.numpy(), self._dataset.labels[name][rows].numpy())
                for name, each in logits.items()
            ]
            network.classifier.offsets.copy_(torch.from_numpy(np.concatenate(offsets)))
        return curves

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
        generator, size = (
            torch.Generator().manual_seed(seed_of(self._settings, -1 - epoch)),
            self._settings.batch,
        )
        rows, lengths = self._dataset.rows["train"], self._batches.lengths
        rows = rows[torch.randperm(len(rows), generator=generator)]
        if lengths is not None:
            rows = torch.cat(
                [pool[lengths[pool].argsort(stable=True)] for pool in rows.split(SORTED_TOGETHER * size)]
            )
        batches = rows.split(size)
        return [batches[number] for number in torch.randperm(len(batches), generator=generator)]

    def _training_loss(self, rows: Tensor, epoch: int) -> Tensor:
        return self._loss(self._answers(self._batches.of(rows, epoch)), rows)

    def _validate(self) -> tuple[float, float]:
        logits = self.logits("validation")
        on_device = Answers({name: each.to(self._device) for name, each in logits.items()}, 0.0)
        loss = self._loss(on_device, self._dataset.rows["validation"]).item()
        scores = task_scores(self.metrics("validation", logits), self._recipe.tasks, self._settings.select)
        return loss, mean(scores.values())

    def _answers(self, inputs: Views) -> Answers:
        with torch.autocast(self._device.type, self._half, enabled=self._half is not None):
            answers: Answers = self.network(
                Views(*(None if each is None else each.to(self._device) for each in inputs))
            )
        return answers

    def _loss(self, answers: Answers, rows: Tensor) -> Tensor:
        labels = {name: each[rows].to(self._device) for name, each in self._dataset.labels.items()}
        return self.network.classifier.loss(answers, labels, self._weights)
