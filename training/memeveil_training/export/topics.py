"""Measures how usual images lie in the towers' space, which is all that matching topics needs."""

from pathlib import Path
from typing import Literal

import numpy as np
from safetensors.numpy import save_file

from memeveil.models.manifest import Topics
from memeveil_training.export.graph import pack_file
from memeveil_training.table import Encoders, Table
from memeveil_training.topics import ready_made_matches

DIRECTIONS = 256
# In standard deviations. docs/model-card.md gives what they flag.
BARS: dict[Literal["picture", "caption"], float] = {"picture": 3.8, "caption": 4.3}


def background_of(table: Table) -> dict[str, np.ndarray]:
    """For each tower, the mean and the leading directions of spread."""
    has_caption = np.array([bool(caption) for caption in table.captions])
    background = {}
    for stage, rows in (
        ("picture", table.features["picture"]),
        ("caption", table.features["caption"][has_caption]),
    ):
        variances, directions = np.linalg.eigh(np.cov(rows.T))
        spread = (directions * np.sqrt(variances.clip(0))).T[-DIRECTIONS:]
        background[f"{stage}.mean"] = rows.mean(axis=0)
        background[f"{stage}.spread"] = np.ascontiguousarray(spread, np.float16)
    return background


def export_topics(table: Table, encoders: Encoders, folder: Path) -> Topics:
    real_training = table[table.where(split="train") & ~table.where(role="drawn")]
    save_file(background_of(real_training), path := folder / "topics.safetensors")
    topics = Topics(pack_file(path), BARS)
    matches = ready_made_matches(
        table[table.where(role="ordinary") & ~table.where(split="test")], encoders, topics
    )
    return Topics(
        topics.background, BARS, {name: round(float(rows.mean()), 4) for name, rows in matches.items()}
    )
