"""What topics in a person's own words are matched against."""

from typing import Literal

import numpy as np
from safetensors.numpy import save_file

from memeveil.models.manifest import Stage, Topics
from memeveil_training.data.example import Example
from memeveil_training.export.graph import pack_file
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.features import Features

DIRECTIONS = 256
# In standard deviations. docs/model-card.md gives what they flag.
BARS: dict[Literal["picture", "caption"], float] = {"picture": 3.8, "caption": 4.3}


def export_topics(usual: list[Example], picture: Stage, caption: Stage, features: Features) -> Topics:
    """Measures how usual images lie in each tower's space: their mean, and leading directions of spread."""
    read = features.captions(RAPID_OCR, [entry.path for entry in usual if not entry.too_small_to_read])
    texts = [text for text in [*read, *(entry.text for entry in usual if entry.too_small_to_read)] if text]
    background = {}
    for side, rows in (
        ("picture", features.of_pictures(picture, [entry.path for entry in usual])),
        ("caption", np.concatenate(features.of_texts(caption, texts))),
    ):
        variances, directions = np.linalg.eigh(np.cov(rows.T))
        spread = (directions * np.sqrt(variances.clip(0))).T[-DIRECTIONS:]
        background[f"{side}.mean"] = rows.mean(axis=0)
        background[f"{side}.spread"] = np.ascontiguousarray(spread, np.float16)
    save_file(background, path := features.pack_folder / "topics.safetensors")
    return Topics(pack_file(path), BARS)
