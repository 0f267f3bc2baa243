"""Gives the network its input: cached features of frozen backbones, or pixels and tokens to fine-tune on."""

from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memeveil.models.manifest import Pixels, Stage
from memeveil.models.preprocess import StageInputs, preprocessor_for
from memeveil_training.export.tower import Tower, export_tower
from memeveil_training.features import Features
from memeveil_training.systems.backbones import backbones_of
from memeveil_training.systems.dataset import OCR, Dataset
from memeveil_training.systems.pictures import Pictures
from memeveil_training.systems.recipe import Recipe
from memeveil_training.systems.views import Views


class Batches(Protocol):
    # Those that are trained, by side.
    towers: dict[str, Tower]
    # Each meme's count of tokens, where a batch is padded to its longest.
    lengths: Tensor | None

    def of(self, rows: Tensor, epoch: int | None = None) -> Views:
        """With an `epoch` the batch is for training, and may be augmented."""

    def stages(self) -> list[tuple[Stage, Path]]:
        """The backbones as they now are, each with the folder of its files."""


class Cached:
    """The features come from the stages that the pack will run, quantized as the daemon would."""

    def __init__(self, recipe: Recipe, dataset: Dataset, cache: Path) -> None:
        self.towers: dict[str, Tower] = {}
        self.lengths: Tensor | None = None
        self._stages = [backbone.exported(cache) for backbone in backbones_of(recipe.model)]
        self._copies: list[Tensor] = []
        self._captions: list[Tensor] = []
        for stage, folder in self._stages:
            features, [reads] = Features(cache, folder), stage.inputs.values()
            if isinstance(reads, Pixels):
                self._copies = _cached_pictures(recipe, dataset, stage, reads, features)
            else:
                outputs = features.of_texts(stage, [meme.text for meme in dataset.memes])
                self._captions = [torch.from_numpy(output[0]) for output in outputs]
                if self._captions[0].ndim == 2:
                    self.lengths = torch.tensor([len(tokens) for tokens in self._captions])

    def of(self, rows: Tensor, epoch: int | None = None) -> Views:
        picture = None
        if self._copies:
            turns = (rows + epoch) % len(self._copies) if epoch is not None else 0 * rows
            picture = torch.stack(
                [self._copies[turn][row] for turn, row in zip(turns.tolist(), rows.tolist(), strict=True)]
            )
        return _with_captions(picture, self._captions, rows, self.lengths)

    def stages(self) -> list[tuple[Stage, Path]]:
        return self._stages


class Live:
    def __init__(self, recipe: Recipe, dataset: Dataset, cache: Path, scratch: Path) -> None:
        self._recipe, self._scratch = recipe, scratch
        self._paths = [meme.path for meme in dataset.memes]
        self.towers: dict[str, Tower] = {each.side: each.load(scratch) for each in backbones_of(recipe.model)}
        self.lengths: Tensor | None = None
        self._tokens: list[Tensor] = []
        for tower in self.towers.values():
            feed = preprocessor_for(tower.reads, scratch)
            if isinstance(tower.reads, Pixels):
                self._pixels = feed
                self._pictures = Pictures(
                    self._paths, tower.reads, OCR[recipe.data.ocr], Features(cache, cache)
                )
            else:
                self._tokens = [
                    torch.from_numpy(feed(StageInputs(caption=meme.text))[0][0]) for meme in dataset.memes
                ]
                self.lengths = torch.tensor([len(tokens) for tokens in self._tokens])

    def of(self, rows: Tensor, epoch: int | None = None) -> Views:
        picture, training = None, self._recipe.training
        if "picture" in self.towers:
            is_augmented = epoch is not None and training.augment
            draw = (
                partial(self._pictures.augmented, copy=(training.seed, epoch))
                if is_augmented
                else self._pictures.plain
            )
            picture = torch.from_numpy(
                np.concatenate([self._pixels(draw(self._paths[row]))[0] for row in rows])
            )
        return _with_captions(picture, self._tokens, rows, self.lengths)

    def stages(self) -> list[tuple[Stage, Path]]:
        return [(export_tower(tower, self._scratch), self._scratch) for tower in self.towers.values()]


def _cached_pictures(
    recipe: Recipe, dataset: Dataset, stage: Stage, reads: Pixels, features: Features
) -> list[Tensor]:
    """The plain features, then each augmented copy's, in which only the training rows are filled."""
    paths, ocr, training = [meme.path for meme in dataset.memes], OCR[recipe.data.ocr], dataset.rows["train"]
    pictures = Pictures(paths, reads, ocr, features)
    copies = [torch.from_numpy(features.of_pictures(stage, paths, pictures.plain))]
    for copy in range(recipe.training.augment):
        augmented = partial(pictures.augmented, copy=copy)
        found = features.of_pictures(stage, [paths[row] for row in training], augmented)
        copies.append(torch.empty_like(copies[0]).index_copy_(0, training, torch.from_numpy(found)))
    return copies


def _with_captions(
    picture: Tensor | None, captions: list[Tensor], rows: Tensor, lengths: Tensor | None
) -> Views:
    if not captions:
        return Views(picture)
    caption = pad_sequence([captions[row] for row in rows.tolist()], batch_first=True)
    return Views(
        picture, caption, None if lengths is None else torch.arange(caption.shape[1]) < lengths[rows, None]
    )
