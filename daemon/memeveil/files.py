"""Helpers for files that several parts of the product need."""

import os
from pathlib import Path

# What file managers and archivers leave in folders of pictures, beside hidden files.
SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def is_system_file(name: str) -> bool:
    """Says whether a file or folder is named like one that programs make and hide from people."""
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_FILES


def write_private(path: Path, content: bytes) -> None:
    """Writes a file atomically, readable by its owner only."""
    draft = path.with_name(f"{path.name}.part")
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
