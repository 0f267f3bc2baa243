"""Settings, profiles and corrections, and the way to the rest of the store."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from memeveil.policy.decide import Label
from memeveil.policy.profile import BUILT_IN, Profile
from memeveil.store.credentials import Credentials
from memeveil.store.database import Damaged, Database
from memeveil.store.review_log import ReviewLog


@dataclass(frozen=True)
class StoredCorrection:
    id: int
    hash: str
    label: Label
    likeness: bytes


class Store:
    def __init__(self, folder: Path | None) -> None:
        self.database = Database(folder)
        self.credentials = Credentials(self.database)
        self.log = ReviewLog(self.database)

    def setting(self, name: str) -> Any:
        """Returns a setting's value, or None if it was never saved."""
        rows = self.database.rows("SELECT value FROM setting WHERE name = ?", name)
        return rows[0][0] if rows else None

    def save_settings(self, *, backed_up: bool = True, **values: str | int) -> None:
        with self.database.transaction(backed_up=backed_up) as connection:
            connection.executemany("REPLACE INTO setting VALUES (?, ?)", values.items())

    def profiles(self) -> dict[str, Profile]:
        found = dict(BUILT_IN)
        for name, settings in self.database.rows("SELECT name, settings FROM profile ORDER BY name"):
            try:
                found[name] = msgspec.json.decode(settings, type=Profile)
            except (ValueError, TypeError) as error:
                raise Damaged(self.database.path, f"the profile {name}: {error}") from error
        return found

    def save_profile(self, name: str, profile: Profile) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "REPLACE INTO profile VALUES (?, ?)", [name, msgspec.json.encode(profile).decode()]
            )

    def remove_profile(self, name: str) -> None:
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM profile WHERE name = ?", [name])
            for table in ("correction", "invitation", "blocked"):
                connection.execute(f"DELETE FROM {table} WHERE profile = ?", [name])

    def corrections(self, profile: str) -> list[StoredCorrection]:
        """Returns a profile's corrections, the newest first."""
        query = "SELECT id, hash, label, likeness FROM correction WHERE profile = ? ORDER BY id DESC"
        return [StoredCorrection(*row) for row in self.database.rows(query, profile)]

    def correction_revisions(self) -> dict[str, tuple[int, int]]:
        """Returns, for each profile that has corrections, a pair that changes whenever they do."""
        query = "SELECT profile, max(id), count(*) FROM correction GROUP BY profile"
        return {profile: (newest, count) for profile, newest, count in self.database.rows(query)}

    def corrected_images(self, profile: str) -> Iterator[tuple[StoredCorrection, list[bytes]]]:
        for entry in self.corrections(profile):
            for (files,) in self.database.rows("SELECT files FROM correction WHERE id = ?", entry.id):
                yield entry, msgspec.msgpack.decode(files)

    def save_correction(
        self, profile: str, content_hash: str, label: Label, likeness: bytes, files: list[bytes]
    ) -> None:
        """Saves a label with its image, for a later model to learn from, and answers any request for it."""
        with self.database.transaction(backed_up=False) as connection:
            connection.execute(
                """INSERT OR REPLACE INTO correction VALUES (NULL, ?1, ?2, ?3, ?4,
                    coalesce((SELECT files FROM correction WHERE profile = ?1 AND hash = ?2), ?5), ?6)""",
                [profile, content_hash, label, likeness, msgspec.msgpack.encode(files), time.time()],
            )
            connection.execute(
                "UPDATE blocked SET asked = 0 WHERE profile = ? AND hash = ?", [profile, content_hash]
            )

    def forget_corrections(self, profile: str) -> None:
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM correction WHERE profile = ?", [profile])
