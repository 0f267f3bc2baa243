"""A recipe's memes: captioned, with reposts on one side, and in their splits."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from memeveil.models.manifest import EasyOcr, Ocr
from memeveil_training.data.example import Split, stable_share
from memeveil_training.data.published import Meme, read_set
from memeveil_training.data.reposts import on_one_side, repost_groups
from memeveil_training.errors import TrainingError
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.features import Features, first_frame, side_by_side
from memeveil_training.losses import MISSING
from memeveil_training.systems.recipe import Recipe

OCR: dict[str, Ocr] = {"rapidocr": RAPID_OCR, "easyocr": EasyOcr(["en"])}
SKETCH = 16
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


@dataclass(frozen=True)
class Dataset:
    memes: list[Meme]
    # By question, each meme's answer or MISSING.
    labels: dict[str, Tensor]
    # By split, the positions of its memes.
    rows: dict[Split, Tensor]
    left_out: dict[str, int]


def load_dataset(recipe: Recipe, folder: Path, cache: Path) -> Dataset:
    features, questions = Features(cache, cache), [each for task in recipe.tasks.values() for each in task]
    listed, imageless = read_set(recipe.data.set, folder)
    memes = [
        meme
        for meme in listed
        if any(question.name in meme.answers for question in questions)
        and (meme.split != "train" or stable_share(f"share {meme.path.name}") < recipe.data.share)
    ]
    paths = [meme.path for meme in memes]
    if recipe.data.captions == "read":
        texts = features.captions(OCR[recipe.data.ocr], paths)
        memes = [replace(meme, text=text) for meme, text in zip(memes, texts, strict=True)]
    # Sketches and not embeddings, so that every system gets the same splits.
    sketches = np.stack(side_by_side("reposts", _sketch, paths))
    groups = repost_groups([meme.text for meme in memes], sketches, by_picture=False)
    kept = on_one_side(groups, [meme.split for meme in memes])
    memes = [meme for meme, is_kept in zip(memes, kept, strict=True) if is_kept]
    labels = {
        each.name: torch.tensor([meme.answers.get(each.name, MISSING) for meme in memes])
        for each in questions
    }
    rows = {split: torch.tensor([meme.split == split for meme in memes]).nonzero()[:, 0] for split in SPLITS}
    for name, answers in labels.items():
        for split in SPLITS:
            if len(set(answers[rows[split]].tolist()) - {MISSING}) < 2:
                raise TrainingError(f"The {split} split has too few memes: it needs two answers for {name}.")
    return Dataset(
        memes, labels, rows, {"no image, or listed twice": imageless, "reposts": int((~kept).sum())}
    )


def _sketch(path: Path) -> np.ndarray:
    """A unit vector, so that the product of two is the correlation of their grey levels."""
    small = first_frame(path).convert("L").resize((SKETCH, SKETCH), Image.Resampling.BOX)
    levels = np.asarray(small, np.float32).ravel()
    centred = levels - levels.mean()
    return np.asarray(centred / (np.linalg.norm(centred) + 1e-6), np.float32)
