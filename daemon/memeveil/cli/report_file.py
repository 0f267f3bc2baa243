"""Writes `scan`'s report to a file, a row at a time."""

import os
import sys
from pathlib import Path
from typing import TextIO

from memeveil.cli.errors import CommandError
from memeveil.moderation.report import CLOSING, Report
from memeveil.service.service import Verdict


def source_folder(paths: list[Path]) -> Path | None:
    """Returns the deepest folder that holds all of `paths`, or None if they are on different drives."""
    folders = [path.absolute() if path.is_dir() else path.absolute().parent for path in paths]
    return Path(os.path.commonpath(folders)) if len({each.anchor for each in folders}) == 1 else None


class ReportFile:
    """It leaves an earlier report alone until an image has been judged, so a mistyped path costs nothing."""

    def __init__(self, path: Path, report: Report, source: Path | None) -> None:
        if path.suffix.lower() not in (".html", ".htm"):  # Or a slip would overwrite an image.
            raise CommandError(f"--report takes the name of an .html file, not {path}.")
        if not path.absolute().parent.is_dir():
            raise CommandError(f"--report: there is no folder {path.parent}.")
        self._path, self._report, self._source = path.absolute(), report, source
        self._file: TextIO | None = None
        self._unwritten: list[str] = []

    def is_at(self, path: Path) -> bool:
        return path.name == self._path.name and os.path.realpath(path) == os.path.realpath(self._path)

    def add(self, path: Path, verdict: Verdict) -> None:
        self._unwritten.append(self._report.row(self._name_of(path), verdict))
        self._write()

    def add_error(self, path: Path, cause: str) -> None:
        self._unwritten.append(self._report.error_row(self._name_of(path), cause))

    def close(self) -> None:
        if self._file or (self._unwritten and not self._path.exists()):
            with self._write() as file:
                file.write(CLOSING)
        else:
            print(f"No image was judged, so {self._path} was not written.", file=sys.stderr)

    def _write(self) -> TextIO:
        if self._file is None:
            self._file = self._path.open("w", encoding="utf-8", errors="replace")
            self._file.write(self._report.opening())
        self._file.writelines(self._unwritten)
        self._unwritten.clear()
        return self._file

    def _name_of(self, path: Path) -> str:
        return (path.absolute().relative_to(self._source) if self._source else path).as_posix()
