"""Damaged databases that were set aside. Each holds a log, so it goes when the log would."""

import os
import shutil
import tempfile
from datetime import date
from pathlib import Path

PATTERN = "damaged-????-??-??-*"


def new_folder(data_folder: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"damaged-{date.today()}-", dir=data_folder))


def backdate(folder: Path, oldest_entry: float) -> None:
    """Makes a copy as old as the oldest entry of its log."""
    os.utime(folder, (oldest_entry, oldest_entry))


def erase(data_folder: Path, *, until: float) -> None:
    for folder in data_folder.glob(PATTERN):
        if folder.stat().st_mtime <= until:
            shutil.rmtree(folder)
