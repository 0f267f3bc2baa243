"""Finds the tables and images in a set's folder, however it was unpacked, and reads the tables' rows."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import openpyxl

from memeveil.files import is_system_file
from memeveil_training.errors import TrainingError

# A title and notes may stand above the header.
HEADER_WITHIN = 30
IMAGE_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".png", ".gif", ".webp", ".bmp", ".avif"}


def plain(text: object) -> str:
    """Case and punctuation differ between the copies of a set."""
    return " ".join(re.findall(r"[^\W_]+", str(text).lower()))


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, object]

    def cell(self, *names: str) -> object:
        """Of the first of those columns that the table has."""
        for name in names:
            if name in self.cells:
                return self.cells[name]
        raise TrainingError(f'{self.place} has no "{names[0]}".')

    def text(self, *names: str) -> str:
        return "" if (cell := self.cell(*names)) is None else str(cell)

    def choice(self, value: object, answers: Sequence[str], also: Mapping[str, int] | None = None) -> int:
        known = {answer: number for number, answer in enumerate(answers)} | dict(also or {})
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        if plain(value) not in known:
            raise TrainingError(
                f'{self.place} has the label "{value}", which is none of: {", ".join(known)}.'
            )
        return known[plain(value)]


class Shipment:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise TrainingError(f"{folder} is not a folder. docs/systems.md says where to get each set.")
        self._folder = folder
        self._files = [
            path
            for path in sorted(folder.rglob("*"))
            if not any(map(is_system_file, path.relative_to(folder).parts)) and "__MACOSX" not in path.parts
        ]
        self._images: dict[str, list[Path]] = {}
        for path in self._files:
            if path.suffix.lower() in IMAGE_SUFFIXES:
                self._images.setdefault(path.stem.lower(), []).append(path)

    def table(self, *patterns: str, within: str = "") -> Path | None:
        """The first pattern that matches wins. `within` is a pattern that settles between folders."""
        matches = [
            [path for path in self._files if PurePosixPath(path.name.lower()).match(each)]
            for each in patterns
        ]
        inside = [
            [path for path in found if re.search(within, self._plain_folder(path))] for found in matches
        ]
        found = next(filter(None, [*inside, *matches]), [])
        if len(found) > 1:
            raise TrainingError(f"Both {found[0]} and {found[1]} could be the labels. Keep one of them.")
        return found[0] if found else None

    def required(self, *patterns: str, within: str = "") -> Path:
        if (found := self.table(*patterns, within=within)) is None:
            raise TrainingError(f"{self._folder} holds no {' or '.join(patterns)}. See docs/systems.md.")
        return found

    def image(self, name: str, within: str = "") -> Path | None:
        """`name` may lack its suffix. Images with no suffix to tell them apart need `within` to."""
        wanted = PurePosixPath(name.strip().lower())
        found = self._images.get(wanted.stem, [])
        found = [path for path in found if path.name.lower() == wanted.name] or found
        found = [path for path in found if within in self._plain_folder(path)]
        if len(found) > 1:
            raise TrainingError(
                f"Both {found[0]} and {found[1]} could be the image {name}. Keep one of them."
            )
        return found[0] if found else None

    def _plain_folder(self, path: Path) -> str:
        return plain(path.parent.relative_to(self._folder))


def rows_of(path: Path, *marks: str) -> Iterator[Row]:
    """The header is the first row that has one of the columns in `marks`."""
    try:
        if path.suffix.lower() == ".jsonl":
            yield from _json_rows(path)
            return
        for lines in _readings(path):
            for start, header in zip(range(2, HEADER_WITHIN), lines, strict=False):
                names = [plain(name) for name in header]
                if len(names) > 1 and set(marks) & set(names):
                    for number, cells in enumerate(lines, start):
                        if any(str(cell or "").strip() for cell in cells):
                            padded = [*cells, *[None] * len(names)]
                            # Backwards, so that a stray column does not replace the first of its name.
                            named = dict(reversed(list(zip(names, padded, strict=False))))
                            yield Row(f"{path}, row {number},", named)
                    return
    except (UnicodeDecodeError, csv.Error) as error:
        raise TrainingError(f"{path} is not a table in UTF-8: {error}") from error
    raise TrainingError(f'{path} has no header with a column "{marks[0]}".')


def _readings(path: Path) -> list[Iterator[Sequence[object]]]:
    if path.suffix.lower() == ".xlsx":
        try:
            return [iter(sheet.values) for sheet in openpyxl.load_workbook(path, data_only=True).worksheets]
        except Exception as error:  # Its errors share no base class.
            raise TrainingError(f"{path} is not an Excel workbook ({error}).") from error
    text = path.read_bytes().decode("utf-8-sig")
    return [
        csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True) for mark in ",;\t|"
    ]


def _json_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), start=1):
        if line.strip():
            try:
                cells = {plain(name): value for name, value in json.loads(line).items()}
            except (ValueError, AttributeError) as error:
                raise TrainingError(f"{path}, row {number}, is not a JSON object.") from error
            yield Row(f"{path}, row {number},", cells)
