"""A backup of the small, vital tables: the PIN, the profiles, and who may connect."""

import gzip
import sqlite3
import zlib
from pathlib import Path

import msgspec

from memeveil.files import write_private

FILE_NAME = "memeveil.lifeboat"
TABLES = ("setting", "profile", "pairing", "invitation", "token", "pin")


class Backup(msgspec.Struct):
    format: int
    tables: dict[str, list[list[object]]]

    @classmethod
    def of(cls, connection: sqlite3.Connection) -> "Backup":
        [version] = connection.execute("PRAGMA user_version").fetchone()
        return cls(version, {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in TABLES})

    @classmethod
    def load(cls, folder: Path) -> "Backup | None":
        try:
            return msgspec.msgpack.decode(gzip.decompress((folder / FILE_NAME).read_bytes()), type=cls)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            return None

    def save(self, folder: Path) -> None:
        write_private(folder / FILE_NAME, gzip.compress(msgspec.msgpack.encode(self)))  # For gzip's checksum.
