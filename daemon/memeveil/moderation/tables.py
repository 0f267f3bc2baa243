"""Reads a table of labels, as people and spreadsheets save it, into numbered rows of text."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

MOST_BYTES = 32 * 2**20
MOST_UNZIPPED_BYTES = 8 * MOST_BYTES
FILE_COLUMNS = ("file", "filename", "image", "imagename", "img", "imgname", "path", "filepath", "imagepath")
LABEL_COLUMNS = ("label", "labels", "class", "category")
# A title and notes may stand above the header.
HEADER_WITHIN = 30


class LabelError(ValueError):
    """Says what is wrong, and in which row."""


@dataclass(frozen=True)
class Row:
    number: int
    file: str
    label: str


def read_table(suffix: str, data: bytes) -> list[Row]:
    if len(data) > MOST_BYTES:
        raise LabelError(f"it is past the limit of {MOST_BYTES // 2**20} MiB")
    try:
        rows = list(READERS[suffix](data))
    except UnicodeDecodeError as error:
        raise LabelError("it is not UTF-8 text. Save it as CSV UTF-8, or as .xlsx") from error
    return [row for row in rows if row.file or row.label]


def _from_csv(data: bytes) -> Iterator[Row]:
    text = data.decode("utf-8-sig")
    try:
        return _under_header(
            [
                csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
                for mark in ",;\t|"
            ]
        )
    except csv.Error as error:
        raise LabelError(f"it is not valid CSV: {error}") from error


def _from_xlsx(data: bytes) -> Iterator[Row]:
    import openpyxl  # Slow to import, and rarely needed.

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_UNZIPPED_BYTES:
            raise LabelError(f"unpacked, it is past the limit of {MOST_UNZIPPED_BYTES // 2**20} MiB")
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs record them wrongly.
        return _under_header([iter(sheet.values) for sheet in sheets])
    except LabelError:
        raise
    except Exception as error:  # Its errors share no base class.
        raise LabelError(f"it is not an Excel workbook ({error})") from error


def _from_json_lines(data: bytes) -> Iterator[Row]:
    for number, line in enumerate(re.split(r"\r\n?|\n", data.decode("utf-8-sig")), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise LabelError(f"row {number} is not valid JSON") from error
        columns = _columns(list(record)) if isinstance(record, dict) else None
        if columns is None:
            raise LabelError(f'row {number} needs a "file" and a "label"')
        yield _row(number, list(record.values()), columns)


def _under_header(readings: list[Iterator[Sequence[object]]]) -> Iterator[Row]:
    """Takes the first reading, of a separator or a sheet, that has a header."""
    for rows in readings:
        for start, header in zip(range(2, HEADER_WITHIN), rows, strict=False):
            if columns := _columns(header):
                return iter([_row(number, cells, columns) for number, cells in enumerate(rows, start)])
    raise LabelError('it needs a header row with a "file" column and a "label" column')


def _columns(header: Sequence[object]) -> tuple[int, int] | None:
    names = [re.sub(r"[\W_]", "", _text(cell).lower()) for cell in header]
    file, label = (
        next((name for name in known if name in names), "") for known in (FILE_COLUMNS, LABEL_COLUMNS)
    )
    if not (file and label):
        return None
    if repeated := [name for name in (file, label) if names.count(name) > 1]:
        raise LabelError(f'it has two columns named "{repeated[0]}"')
    return names.index(file), names.index(label)


def _row(number: int, cells: Sequence[object], columns: tuple[int, int]) -> Row:
    file, label = (_text(cells[index]) if index < len(cells) else "" for index in columns)
    return Row(number, file, label)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


READERS = {".csv": _from_csv, ".xlsx": _from_xlsx, ".jsonl": _from_json_lines}
