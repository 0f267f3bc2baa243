"""Examples with their cached features, as the matrices that a head is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memeveil.models.manifest import Ocr, Pixels, Stage, Tokens
from memeveil_training.data.example import Example
from memeveil_training.features import Features
from memeveil_training.language.model import TEXT_CATEGORIES


@dataclass(frozen=True)
class Table:
    examples: list[Example]
    captions: list[str]
    # By stage, with a row for each example.
    features: dict[str, np.ndarray]
    # Reposts share a number.
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, rows: np.ndarray) -> "Table":
        positions = np.arange(len(self))[rows]
        return Table(
            [self.examples[position] for position in positions],
            [self.captions[position] for position in positions],
            {name: matrix[positions] for name, matrix in self.features.items()},
            self.groups[positions],
        )

    def __add__(self, other: "Table") -> "Table":
        return Table(
            self.examples + other.examples,
            self.captions + other.captions,
            {name: np.concatenate([matrix, other.features[name]]) for name, matrix in self.features.items()},
            np.concatenate([self.groups, other.groups]),
        )

    def where(self, **wanted: object) -> np.ndarray:
        """Marks the rows whose examples have those attributes."""
        return np.array(
            [all(getattr(entry, name) == value for name, value in wanted.items()) for entry in self.examples],
            bool,
        )

    def labels(self, category: str) -> np.ndarray:
        """NaN where the source has no such label."""
        return np.array([entry.labels.get(category, np.nan) for entry in self.examples], float)


def pool_windows(windows: np.ndarray) -> np.ndarray:
    """The window with the highest logit speaks for a long caption. export/head.py does the same in ONNX."""
    row: np.ndarray = windows[windows[:, : len(TEXT_CATEGORIES)].max(axis=1).argmax()]
    return row


@dataclass(frozen=True)
class Encoders:
    """Runs those of a pack's stages that read the picture or the caption."""

    ocr: Ocr
    stages: list[Stage]
    cache: Features

    def read_texts(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return {
            stage.name: np.stack([pool_windows(windows) for windows in self.cache.of_texts(stage, texts)])
            for stage in self.stages
            if stage.reads_only(Tokens)
        }

    def table_of(self, examples: list[Example]) -> Table:
        read = iter(
            self.cache.captions(self.ocr, [each.path for each in examples if not each.too_small_to_read])
        )
        captions = [each.text if each.too_small_to_read else next(read) for each in examples]
        pictures = {
            stage.name: self.cache.of_pictures(stage, [each.path for each in examples])
            for stage in self.stages
            if stage.reads_only(Pixels)
        }
        return Table(examples, captions, pictures | self.read_texts(captions), np.arange(len(examples)))
