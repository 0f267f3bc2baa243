"""The daemon's diagnostic log. It says where something failed, and never on what."""

import logging
import os
import traceback
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

FILE_NAME = "memeveil.log"
MOST_BYTES = 2**20
OLD_FILES = 2


class _RedactingFormatter(logging.Formatter):
    """Leaves out errors' and libraries' messages, which may quote a request's key, site or caption."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage() if record.name.startswith("memeveil.") else record.funcName
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"]
        error = record.exc_info[1] if record.exc_info else None
        while error:
            frames = traceback.extract_tb(error.__traceback__)
            lines += [
                f"  {type(error).__name__}",
                *(f"    {Path(each.filename).name}:{each.lineno} {each.name}" for each in frames),
            ]
            error = error.__cause__
        return "\n".join(lines)


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        os.close(os.open(self.baseFilename, os.O_CREAT, 0o600))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """Drops the record. The default would print it whenever the disk is full."""


def log_to(folder: Path) -> logging.Handler:
    handler = _PrivateFile(
        folder / FILE_NAME, maxBytes=MOST_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True
    )
    handler.setFormatter(_RedactingFormatter())
    logging.getLogger().addHandler(handler)
    return handler
