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
    [
        "UPDATE profile SET settings = json_remove(settings, '$.locked')",
        "UPDATE profile SET name = 'adult' WHERE name = 'default'",
        "UPDATE pairing SET profile = 'adult' WHERE profile = 'default'",
        "UPDATE correction SET profile = 'adult' WHERE profile = 'default'",
        "ALTER TABLE invitation ADD profile TEXT NOT NULL DEFAULT 'adult'",
        "ALTER TABLE invitation ADD standing INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE pairing ADD last_seen REAL NOT NULL DEFAULT 0",
        "UPDATE pairing SET last_seen = created",
        "CREATE TABLE token (name TEXT PRIMARY KEY, credential TEXT NOT NULL)",
        """CREATE TABLE pin (salt BLOB NOT NULL, digest BLOB NOT NULL, recovery_digest BLOB NOT NULL,
            failures INTEGER NOT NULL, last_failure REAL NOT NULL)""",
        """CREATE TABLE blocked (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, day TEXT NOT NULL,
            profile TEXT NOT NULL, hash TEXT NOT NULL, asked INTEGER NOT NULL, size INTEGER NOT NULL,
            site TEXT NOT NULL, category TEXT NOT NULL, scores TEXT NOT NULL, caption TEXT NOT NULL,
            likeness BLOB NOT NULL, thumbnail BLOB NOT NULL, UNIQUE (profile, hash, day))""",
        "CREATE INDEX blocked_by_worth ON blocked (asked, id, size)",
    ],
    ["ALTER TABLE blocked ADD tone TEXT NOT NULL DEFAULT '{}'"],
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
            # What is erased is overwritten, and not merely unlinked.
            self._connection.execute("PRAGMA secure_delete = ON")
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
        if self._format() != FORMAT:
            self._migrate()

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def change(self, statement: str, *values: object) -> int:
        """Returns the number of rows that it changed."""
        with self.transaction() as connection:
            return connection.execute(statement, values).rowcount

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
