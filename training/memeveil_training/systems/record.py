"""What a run leaves in its folder: its figures, curves and confusion matrices."""

import math
from pathlib import Path

import msgspec
import numpy as np
from matplotlib.figure import Figure

from memeveil_training.systems.metrics import Metrics
from memeveil_training.systems.recipe import Recipe

RECORD = "metrics.json"


class Epoch(msgspec.Struct):
    training_loss: float
    validation_loss: float
    validation_score: float


class Record(msgspec.Struct):
    memes: dict[str, int]
    left_out: dict[str, int]
    curves: list[Epoch]
    # Each of these is by question.
    validation: dict[str, Metrics]
    test: dict[str, Metrics]
    majority: dict[str, Metrics]

    @classmethod
    def load(cls, folder: Path) -> "Record":
        return msgspec.json.decode((folder / RECORD).read_bytes(), type=cls)

    def save(self, recipe: Recipe, folder: Path) -> None:
        """The figures come last, and whole or not at all, since they mark the run as done."""
        self._curves(recipe).savefig(folder / "curves.png", dpi=80)
        self._confusion(recipe).savefig(folder / "confusion.png", dpi=80)
        (draft := folder / f"{RECORD}.part").write_bytes(
            msgspec.json.format(msgspec.json.encode(self), indent=1)
        )
        draft.replace(folder / RECORD)

    def _curves(self, recipe: Recipe) -> Figure:
        figure = Figure(figsize=(9, 3.6))
        losses, scores = figure.subplots(1, 2, gridspec_kw={"bottom": 0.15, "left": 0.07, "right": 0.98})
        epochs = np.arange(1, len(self.curves) + 1)
        losses.plot(epochs, [each.training_loss for each in self.curves], "o-", label="training")
        losses.plot(epochs, [each.validation_loss for each in self.curves], "o-", label="validation")
        losses.legend(frameon=False)
        scores.plot(epochs, [each.validation_score for each in self.curves], "o-", color="C1")
        for axes, title in ((losses, "Loss"), (scores, f"Validation {recipe.training.select}")):
            axes.set(title=title, xlabel="Epoch", xticks=epochs[:: math.ceil(len(epochs) / 12)])
        return figure

    def _confusion(self, recipe: Recipe) -> Figure:
        questions = [question for task in recipe.tasks.values() for question in task]
        across = math.ceil(math.sqrt(len(questions)))
        down = math.ceil(len(questions) / across)
        figure = Figure(figsize=(5 * across, 4.8 * down))
        figure.subplots_adjust(0.3 / across, 0.28 / down, 1 - 0.05 / across, 1 - 0.08 / down, 0.5, 0.55)
        for number, question in enumerate(questions, start=1):
            counts, axes = (
                np.array(self.test[question.name].confusion),
                figure.add_subplot(down, across, number),
            )
            axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.6 * counts.max())
            for (truth, said), count in np.ndenumerate(counts):
                axes.text(said, truth, str(count), ha="center", va="center", fontsize=8)
            axes.set_xticks(range(len(counts)), question.answers, rotation=45, ha="right")
            axes.set_yticks(range(len(counts)), question.answers)
            axes.set(title=f"{question.name}, test split", xlabel="Answer", ylabel="Truth")
        return figure
