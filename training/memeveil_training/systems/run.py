"""One run of a recipe, in a folder of its own."""

import tempfile
from pathlib import Path

import torch

from memeveil_training.errors import TrainingError
from memeveil_training.systems.batches import Batches, Cached, Live
from memeveil_training.systems.dataset import OCR, Dataset
from memeveil_training.systems.export import export_system
from memeveil_training.systems.metrics import majority_baseline
from memeveil_training.systems.network import through
from memeveil_training.systems.recipe import Recipe, load_recipe
from memeveil_training.systems.record import RECORD, Epoch, Record
from memeveil_training.systems.trainer import Trainer

RECIPE = "recipe.toml"


def claim(recipe: Recipe, folder: Path) -> bool:
    """Returns whether the run is done. A folder never serves two recipes, so nothing is overwritten."""
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / RECIPE).exists():
        if load_recipe(str(folder / RECIPE)) != recipe:
            raise TrainingError(f"{folder} holds a run of another recipe. Choose a new folder for --out.")
    elif any(folder.iterdir()):
        raise TrainingError(f"{folder} holds other files. Choose a new or empty folder for --out.")
    return (folder / RECORD).exists()


def run(recipe: Recipe, dataset: Dataset, cache: Path, folder: Path, *, with_pack: bool) -> Trainer:
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        is_frozen = recipe.training.backbones == "frozen"
        batches: Batches = (
            Cached(recipe, dataset, cache) if is_frozen else Live(recipe, dataset, cache, Path(scratch))
        )
        trainer = Trainer(recipe, dataset, batches)
        (folder / RECIPE).write_text(recipe.as_toml(), encoding="utf-8")
        curves = trainer.fit(checkpoint := folder / "checkpoint.pt")
        validation, rows, network = trainer.logits("validation"), dataset.rows, trainer.network
        record = Record(
            {str(split): len(each) for split, each in rows.items()},
            dataset.left_out,
            [Epoch(*epoch) for epoch in curves],
            trainer.metrics("validation", validation),
            trainer.metrics("test", trainer.logits("test")),
            {
                each.name: majority_baseline(
                    labels[rows["train"]].numpy(), labels[rows["test"]].numpy(), len(each.answers)
                )
                for each in network.classifier.questions
                for labels in [dataset.labels[each.name]]
            },
        )
        if with_pack:
            longest = batches.lengths.argmax()[None] if batches.lengths is not None else torch.tensor([0])
            with torch.no_grad():
                sample = through(dict(network.cpu().towers.items()), batches.of(longest))
            answered = validation, {name: each[rows["validation"]] for name, each in dataset.labels.items()}
            export_system(
                network.classifier, batches.stages(), OCR[recipe.data.ocr], sample, answered, folder / "pack"
            )
    record.save(recipe, folder)
    checkpoint.unlink(missing_ok=True)
    return trainer
