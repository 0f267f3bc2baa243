"""Turns a picture or a caption into the tensors that a stage's manifest entry asks for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from memeveil.models.erase import erase_text
from memeveil.models.manifest import Pixels, Source, Tokens
from memeveil.models.sources import fetch

NO_TEXT = np.empty((0, 4, 2))


@dataclass(frozen=True, eq=False)
class StageInputs:
    """A picture with a caption: all that a pack's stages may read."""

    image: Image.Image | None = None
    caption: str = ""
    # Four corners for each piece of text, as shares of the image's width and height.
    regions: np.ndarray = field(default_factory=lambda: NO_TEXT)


# Gives one tensor for each run of the stage, since a long caption is read in several windows.
Preprocessor = Callable[[StageInputs], list[np.ndarray]]


def tokenizer_text(caption: str) -> str:
    """Normalises a caption for a tokenizer, in serving and in training alike."""
    return " ".join(caption.lower().split())


def preprocessor_for(
    spec: Pixels | Tokens, pack_folder: Path, find: Callable[[Source, Path], Path] = fetch
) -> Preprocessor:
    if isinstance(spec, Pixels):
        return _pixel_preprocessor(spec)
    return _token_preprocessor(spec, find(spec.tokenizer, pack_folder))


def _pixel_preprocessor(spec: Pixels) -> Preprocessor:
    mean, std = np.array(spec.mean, np.float32), np.array(spec.std, np.float32)

    def preprocess(inputs: StageInputs) -> list[np.ndarray]:
        assert inputs.image is not None
        square = inputs.image.resize((spec.size, spec.size), Image.Resampling.BICUBIC)
        if spec.erase_text:
            square = erase_text(square, inputs.regions)
        return [((np.asarray(square, np.float32) / 255 - mean) / std).transpose(2, 0, 1)[None]]

    return preprocess


def _token_preprocessor(spec: Tokens, file: Path) -> Preprocessor:
    @cache  # It takes tens of megabytes, and its stage may never run.
    def tokenizer() -> Tokenizer:
        loaded = Tokenizer.from_file(str(file))
        loaded.enable_truncation(spec.length, stride=spec.overlap or 0)
        if spec.pad_id is None:
            loaded.no_padding()
        else:
            loaded.enable_padding(length=spec.length, pad_id=spec.pad_id)
        return loaded

    def preprocess(inputs: StageInputs) -> list[np.ndarray]:
        first = tokenizer().encode(tokenizer_text(inputs.caption))
        windows = [first] if spec.overlap is None else [first, *first.overflowing]
        return [np.array([window.ids], np.int64) for window in windows]

    return preprocess
