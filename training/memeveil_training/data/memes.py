"""Readers for the corpus's sets of images. A new set is one function and one row in READERS."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import openpyxl

from memeveil_training.data.example import HARMLESS, Example, Split, split_by

HARM_C_SPLITS: dict[str, Split] = {"train": "train", "val": "validation", "test": "test"}


def _json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def read_harm_c(folder: Path) -> Iterator[Example]:
    for name, split in HARM_C_SPLITS.items():
        for row in _json_lines(folder / "annotations" / f"{name}.jsonl"):
            labels = {"harmful": float(row["labels"][0] != "not harmful")}
            target = "".join(row["labels"][1:])
            yield Example(
                "harm-c", "meme", folder / "images" / row["image"], split, labels, row["text"], kind=target
            )


def read_multibully(folder: Path) -> Iterator[Example]:
    header, *rows = openpyxl.load_workbook(folder / "labels.xlsx").worksheets[0].values
    for row in (dict(zip(header, values, strict=False)) for values in rows):
        if label := row["Img-Text-Label"]:
            name, text = str(row["Img-Name"]), str(row["Img-Text"] or "")
            yield Example(
                "multibully",
                "meme",
                folder / "images" / name,
                split_by(f"multibully {text or name}"),
                {"bullying": float(label == "Bully")},
                text,
                too_small_to_read=True,
                kind=str(row["Target"]).lower(),
            )


def read_religious_hate(folder: Path) -> Iterator[Example]:
    for row in _json_lines(folder / "labels.jsonl"):
        split = split_by(f"religious {row['text'] or row['img']}", test=0.2)
        yield Example(
            "religious-hate", "meme", folder / row["img"], split, {"hate": row["label"]}, row["text"]
        )


def read_ordinary(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.glob("*/*")):
        split = split_by(f"{path.parent.name} {path.stem}", test=0.25)
        yield Example("ordinary", "ordinary", path, split, HARMLESS, kind=path.parent.name)


READERS: dict[str, Callable[[Path], Iterator[Example]]] = {
    "harm-c": read_harm_c,
    "multibully": read_multibully,
    "religious-hate": read_religious_hate,
    "ordinary": read_ordinary,
}


def read_images(corpus: Path) -> list[Example]:
    """Leaves out rows that have no image, and all but the first row for an image."""
    by_path: dict[Path, Example] = {}
    for name, read in READERS.items():
        for example in read(corpus / name):
            if example.path.is_file():
                by_path.setdefault(example.path, example)
    return list(by_path.values())
