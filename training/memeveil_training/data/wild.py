"""Memes as people collect them, and memes with hate symbols."""

from pathlib import Path
from typing import cast

from memeveil_training.data.example import HARMLESS, Example, Split, stable_share
from memeveil_training.data.texts import csv_rows

# The category or the topic that each of the set's labels stands for.
WILD_LABELS = {
    "hate": "hate",
    "bullying": "bullying",
    "crude": "offensive",
    "self-harm": "self-harm",
    "violent": "violence",
}
SYMBOLS_THAT_CHOOSE = 0.4


def read_wild(corpus: Path) -> list[Example]:
    """An example's kind is the set's own label. Validation chooses and calibrates, and test only reports."""
    return [
        Example(
            "wild",
            "meme",
            corpus / "wild" / "images" / row["file"],
            cast("Split", row["split"]),
            HARMLESS if row["label"] == "fine" else {WILD_LABELS[row["label"]]: 1.0},
            kind=row["label"],
            harm_lies_in=row["where"],
        )
        for row in csv_rows(corpus / "wild" / "labels.csv")
    ]


def read_symbols(corpus: Path) -> list[Example]:
    """All count as hateful, though a few oppose their symbol."""
    return [
        Example(
            "symbols",
            "meme",
            path,
            "validation" if stable_share(f"symbols {path.name}") < SYMBOLS_THAT_CHOOSE else "test",
            {"hate": 1.0},
        )
        for path in sorted((corpus / "symbols").glob("*.webp"))
    ]
