"""Reads a table of labels, as people and spreadsheets save it, into numbered rows of text."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import charset_normalizer

MOST_BYTES = 32 * 2**20
MOST_UNZIPPED_BYTES = 8 * MOST_BYTES
FILE_COLUMNS = ("file", "filename", "image", "imagename", "img", "imgname", "path", "filepath", "imagepath")
LABEL_COLUMNS = ("label", "labels", "class", "category")
# A title and notes may stand above the header.
HEADER_WITHIN = 30
# What spreadsheets save as "CSV UTF-8", "Unicode text" and plain "CSV".
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NO_HEADER = 'it needs a header row with a "file" column and a "label" column'


class LabelError(ValueError):
    """Says what is wrong, and in which row."""


@dataclass(frozen=True)
class Row:
    # Such as "row 3", for messages.
    place: str
    file: str
    label: str


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    # Cells that are in no row, each with the reason. One that names an image means that a row was lost.
    strays: list[tuple[str, str]] = field(default_factory=list)


def read_table(suffix: str, data: bytes) -> Table:
    if len(data) > MOST_BYTES:
        raise LabelError(f"it is past the limit of {MOST_BYTES // 2**20} MiB")
    table = READERS[suffix](data)
    return Table([row for row in table.rows if row.file or row.label], table.strays)


def _decoded(data: bytes) -> str:
    text = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if text is None:
        raise LabelError("its text cannot be read. Save it as CSV UTF-8, or as .xlsx")
    return str(text)


def _from_csv(data: bytes) -> Table:
    text = _decoded(data)
    try:
        for mark in ",;\t|":
            if any(map(_columns, islice(_records(text, mark), HEADER_WITHIN))):
                rows = list(_records(text, mark))
                table = _under_header(rows, "")
                return Table(table.rows, [*table.strays, *_lines_inside_quotes(rows, mark)])
    except csv.Error as error:
        raise LabelError(f"it is not valid CSV: {error}. Look for a quote that is not closed") from error
    raise LabelError(NO_HEADER)


def _records(text: str, mark: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)


def _lines_inside_quotes(rows: list[list[str]], mark: str) -> Iterator[tuple[str, str]]:
    """Yields the cells of lines that a quote has made part of one cell."""
    for number, cells in enumerate(rows, start=1):
        for line in (line for cell in cells for line in cell.splitlines()[1:] if mark in line):
            for text in line.split(mark):
                yield text.strip(' "'), f"row {number} opens a quote that is not closed on its line"


def _from_xlsx(data: bytes) -> Table:
    import openpyxl  # Slow to import, and rarely needed.

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_UNZIPPED_BYTES:
            raise LabelError(f"unpacked, it is past the limit of {MOST_UNZIPPED_BYTES // 2**20} MiB")
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs record them wrongly.
        tables = [
            _under_header(sheet.values, f"sheet {sheet.title}, " * (len(sheets) > 1)) for sheet in sheets
        ]
    except LabelError:
        raise
    except Exception as error:  # Its errors share no base class.
        raise LabelError(f"it is not an Excel workbook ({error})") from error
    if not any(table.rows for table in tables):
        raise LabelError(f"{NO_HEADER}, and rows below it")
    return Table(
        [row for each in tables for row in each.rows], [cell for each in tables for cell in each.strays]
    )


def _from_json_lines(data: bytes) -> Table:
    table = Table()
    for number, line in enumerate(re.split(r"\r\n?|\n", _decoded(data)), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise LabelError(f"row {number} is not valid JSON") from error
        columns = _columns(list(record)) if isinstance(record, dict) else None
        if columns is None:
            raise LabelError(f'row {number} needs a "file" and a "label"')
        table.rows.append(_row(f"row {number}", list(record.values()), columns))
    return table


def _under_header(rows: Iterable[Sequence[object]], sheet: str) -> Table:
    """Reads the rows below a header. All that stands above it, or in a sheet with none, is stray."""
    table, columns = Table(), None
    for number, cells in enumerate(rows, start=1):
        place = f"{sheet}row {number}"
        if columns:
            table.rows.append(_row(place, cells, columns))
        elif not (number <= HEADER_WITHIN and (columns := _columns(cells))):
            table.strays += [(text, f"{place} has no header above it") for text in map(_text, cells) if text]
    return table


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


def _row(place: str, cells: Sequence[object], columns: tuple[int, int]) -> Row:
    file, label = (_text(cells[index]) if index < len(cells) else "" for index in columns)
    return Row(place, file, label)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


READERS = {
    ".csv": _from_csv,
    ".tsv": _from_csv,
    ".txt": _from_csv,
    ".xlsx": _from_xlsx,
    ".jsonl": _from_json_lines,
}
