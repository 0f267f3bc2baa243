"""Runs one of a pack's ONNX stages, with the preprocessing that its manifest entry names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from memeveil.judge.erase import erase_text
from memeveil.models.manifest import Input, Output, Pixels, Source, Stage, Tokens
from memeveil.models.model import Model
from memeveil.models.shelf import Shelf
from memeveil.models.sources import fetch


@dataclass(frozen=True)
class Material:
    """All that a stage may read."""

    image: Image.Image | None = None
    caption: str = ""
    outputs: Mapping[str, np.ndarray] = field(default_factory=dict)
    # Where the image's text is, as `Reader.find` gives it.
    regions: np.ndarray = field(default_factory=lambda: np.empty((0, 4, 2)))


# One array for each run: a long caption is read in several windows.
Feeder = Callable[[Material], list[np.ndarray]]


class StageRunner:
    def __init__(self, stage: Stage, pack_folder: Path, shelf: Shelf, threads: int = 0) -> None:
        self.stage = stage
        self._feeders = {
            name: feeder_for(spec, pack_folder, shelf.file_for) for name, spec in stage.inputs.items()
        }
        self.is_heavy = not stage.reads_only(Output)
        self._model = Model(
            shelf.model_for(stage, pack_folder), threads if self.is_heavy else 1, is_heavy=self.is_heavy
        )
        self.provider = self._model.provider

    def run(self, material: Material) -> np.ndarray:
        """Returns one row for each window."""
        windows = zip(*(feed(material) for feed in self._feeders.values()), strict=True)
        feeds = (dict(zip(self._feeders, arrays, strict=True)) for arrays in windows)
        return np.concatenate([self._model.run(feed) for feed in feeds])


def tokenizer_text(caption: str) -> str:
    """What a tokenizer is given, in serving and in training alike."""
    return " ".join(caption.lower().split())


def feeder_for(spec: Input, pack_folder: Path, find: Callable[[Source, Path], Path] = fetch) -> Feeder:
    if isinstance(spec, Pixels):
        return _pixel_feeder(spec)
    if isinstance(spec, Tokens):
        return _token_feeder(spec, find(spec.tokenizer, pack_folder))
    return lambda material: [material.outputs[spec.stage]]


def _pixel_feeder(spec: Pixels) -> Feeder:
    mean, std = np.array(spec.mean, np.float32), np.array(spec.std, np.float32)

    def feed(material: Material) -> list[np.ndarray]:
        assert material.image is not None
        square = material.image.resize((spec.size, spec.size), Image.Resampling.BICUBIC)
        if spec.erase_text:
            square = erase_text(square, material.regions)
        return [((np.asarray(square, np.float32) / 255 - mean) / std).transpose(2, 0, 1)[None]]

    return feed


def _token_feeder(spec: Tokens, file: Path) -> Feeder:
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.enable_truncation(spec.length, stride=spec.overlap or 0)
    if spec.pad_id is None:
        tokenizer.no_padding()
    else:
        tokenizer.enable_padding(length=spec.length, pad_id=spec.pad_id)

    def feed(material: Material) -> list[np.ndarray]:
        first = tokenizer.encode(tokenizer_text(material.caption))
        windows = [first] if spec.overlap is None else [first, *first.overflowing]
        return [np.array([window.ids], np.int64) for window in windows]

    return feed
