"""The one SQLite file that holds a user's data. Each change is a transaction, on disk when it returns."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FILE_NAME = "memeveil.sqlite"

# Step N brings format N to N + 1. A released step is never edited.
MIGRATIONS = [
    [
        "CREATE TABLE setting (name TEXT PRIMARY KEY, value NOT NULL)",
        "CREATE TABLE profile (name TEXT PRIMARY KEY, settings TEXT NOT NULL)",
        "CREATE TABLE invitation (credential TEXT PRIMARY KEY, secret BLOB NOT NULL, expires REAL NOT NULL)",
        """CREATE TABLE pairing (credential TEXT PRIMARY KEY, key BLOB NOT NULL, browser TEXT NOT NULL,
            profile TEXT NOT NULL, created REAL NOT NULL)""",
        """CREATE TABLE correction (id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL,
            hash TEXT NOT NULL, label TEXT NOT NULL, likeness BLOB NOT NULL, files BLOB NOT NULL,
            created REAL NOT NULL, UNIQUE (profile, hash))""",
    ],
]
FORMAT = len(MIGRATIONS)


class StoreError(Exception):
    """User data could not be read or written. The message says why."""


class Database:
    def __init__(self, folder: Path | None) -> None:
        """With no `folder` it starts empty and lives in memory."""
        self.path = folder / FILE_NAME if folder else Path(":memory:")
        with self._explained():
            if folder and not self.path.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)  # It holds the browsers' keys.
            self._connection = sqlite3.connect(self.path, isolation_level=None)
        if self._format() != FORMAT:
            self._migrate()

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def _format(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _migrate(self) -> None:
        with self.transaction() as connection:
            found = self._format()
            if found > FORMAT:
                raise StoreError(f"{self.path} was written by a newer memeveil. Upgrade memeveil to open it.")
            for step in MIGRATIONS[found:]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"Could not use {self.path}: {error}. Check that its disk has room and can be written to. "
                "If the file is damaged, move it aside and pair the browsers again."
            ) from error
