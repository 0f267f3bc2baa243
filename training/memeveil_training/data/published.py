"""Readers for the sets as their publishers ship them. A new set is one function and one row in SETS."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from memeveil_training.data import questions
from memeveil_training.data.example import Split, split_by
from memeveil_training.data.questions import EMOTION, HARM_LEVEL, SARCASM, SENTIMENT, TARGET, Tasks
from memeveil_training.data.shipped import Row, Shipment, rows_of
from memeveil_training.errors import TrainingError


@dataclass(frozen=True)
class Meme:
    path: Path
    text: str
    split: Split
    # By question, the answer's number. A question that was not asked of this meme is missing.
    answers: Mapping[str, int]


# None stands for a row whose image is missing.
Found = Iterator[Meme | None]

HARMEME_FILES: dict[str, Split] = {"train": "train", "val": "validation", "test": "test"}
MEMOTION_COLUMNS = {
    "humour": ["humour"],
    "sarcasm": ["sarcasm", "sarcastic"],
    "offence": ["offensive"],
    "motivation": ["motivational"],
}
MEMOTION_7K_SARCASM = {"general": 1, "twisted meaning": 2, "very twisted": 3}
EXTREME_SENTIMENTS = {"very negative": 0, "very positive": 2}


def _harmeme(subject: str, shipment: Shipment) -> Found:
    for name, split in HARMEME_FILES.items():
        for row in rows_of(shipment.required(f"{name}.jsonl", f"{name}_v1.jsonl", within=subject)):
            labels = row.cell("labels")
            if not isinstance(labels, list) or not labels:
                raise TrainingError(f'{row.place} needs a list of "labels".')
            level = row.choice(labels[0], HARM_LEVEL.answers, {"partially harmful": 1})
            answers = {"harm": int(level > 0), "harm_level": level}
            if labels[1:]:
                answers["target"] = row.choice(labels[1], TARGET.answers)
            path = shipment.image(row.text("image"))
            yield Meme(path, row.text("text"), split, answers) if path else None


def _multibully(shipment: Shipment) -> Found:
    table = shipment.required("cyberbully*.xlsx", "cyberbully*.csv", "labels.xlsx", "labels.csv")
    for row in rows_of(table, "img name"):
        if not row.text("img text label").strip():
            continue
        name, text = row.text("img name"), row.text("img text")
        answers = {
            "bullying": row.choice(row.cell("img text label"), ["nonbully", "bully"]),
            "sentiment": row.choice(row.cell("sentiment"), SENTIMENT.answers),
            "emotion": row.choice(row.cell("emotion"), EMOTION.answers),
            "sarcasm": row.choice(row.cell("sarcasm"), SARCASM.answers, {"no": 0, "yes": 1}),
        }
        path = shipment.image(name)
        yield Meme(path, text, split_by(f"multibully {text or name}"), answers) if path else None


def _memotion_answers(row: Row) -> dict[str, int]:
    answers = {"sentiment": row.choice(row.cell("overall sentiment"), SENTIMENT.answers, EXTREME_SENTIMENTS)}
    for question, (name, columns) in zip(questions.MEMOTION["C"], MEMOTION_COLUMNS.items(), strict=True):
        level = row.choice(
            row.cell(*columns), question.answers, MEMOTION_7K_SARCASM if name == "sarcasm" else {}
        )
        answers |= {name: int(level > 0), question.name: level}
    return answers


def _memotion_7k(shipment: Shipment) -> Found:
    for row in rows_of(shipment.required("labels.csv", "labels.xlsx"), "image name"):
        name, text = row.text("image name"), row.text("text corrected") or row.text("text ocr")
        path = shipment.image(name)
        yield Meme(path, text, split_by(text or name, 0.1, 0.1), _memotion_answers(row)) if path else None


def _memotion_2(shipment: Shipment) -> Found:
    """Each part numbers its images from 1. The test part has no labels, so the validation part stands in."""
    for part in ("train", "val"):
        for row in rows_of(shipment.required(f"memotion_{part}.csv"), "ocr text"):
            number, text = row.text("id", ""), row.text("ocr text")
            split = "test" if part == "val" else split_by(text or number, 0.1, 0)
            path = shipment.image(number, within=part)
            yield Meme(path, text, split, _memotion_answers(row)) if path else None


def _hateful_memes(shipment: Shipment) -> Found:
    """The first release hid its test labels. Then the development part stands in, as in most papers."""

    def rows(*names: str) -> list[Row]:
        table = shipment.table(*names)
        return [row for row in rows_of(table) if "label" in row.cells] if table else []

    shipment.required("train.jsonl")
    training, development = rows("train.jsonl"), rows("dev_seen.jsonl", "dev.jsonl", "dev_unseen.jsonl")
    test = rows("test_seen.jsonl", "test.jsonl", "test_unseen.jsonl")
    parts: list[tuple[list[Row], Split | None]] = (
        [(training, "train"), (development, "validation"), (test, "test")]
        if test
        else [(training, None), (development, "test")]
    )
    for part, split in parts:
        for row in part:
            path, text = shipment.image(row.text("img")), row.text("text")
            answers = {"hate": row.choice(row.cell("label"), ["0", "1"])}
            yield Meme(path, text, split or split_by(text, 0.1, 0), answers) if path else None


SETS: dict[str, tuple[Callable[[Shipment], Found], Tasks]] = {
    "harm-c": (partial(_harmeme, r"\bharm c\b|covid"), questions.HARMEME),
    "harm-p": (partial(_harmeme, r"\bharm p\b|politics"), questions.HARMEME),
    "multibully": (_multibully, questions.MULTIBULLY),
    "memotion7k": (_memotion_7k, questions.MEMOTION),
    "memotion2": (_memotion_2, questions.MEMOTION),
    "hateful-memes": (_hateful_memes, questions.HATEFUL_MEMES),
}


def read_set(name: str, folder: Path) -> tuple[list[Meme], int]:
    """Also returns how many rows it left out, for having no image or an earlier row's."""
    rows = list(SETS[name][0](Shipment(folder)))
    by_path: dict[Path, Meme] = {}
    for meme in filter(None, rows):
        by_path.setdefault(meme.path, meme)
    if not by_path:
        raise TrainingError(f"None of the images that the labels name is in {folder}.")
    return list(by_path.values()), len(rows) - len(by_path)
