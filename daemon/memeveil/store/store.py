"""Profiles, pairings and corrections."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from memeveil.policy.decide import Label
from memeveil.policy.profile import Profile
from memeveil.store.database import Database, StoreError

DEFAULT_PROFILE = "default"
INVITATION_SECONDS = 24 * 3600


def credential_of(secret: bytes) -> str:
    """The public name of a secret."""
    return hashlib.sha256(secret).hexdigest()


@dataclass(frozen=True)
class Pairing:
    key: bytes
    browser: str
    profile: str


@dataclass(frozen=True)
class StoredCorrection:
    id: int
    hash: str
    label: Label
    likeness: bytes


class Store:
    def __init__(self, folder: Path | None) -> None:
        self.database = Database(folder)

    def port(self) -> int | None:
        return next(
            (row[0] for row in self.database.rows("SELECT value FROM setting WHERE name = 'port'")), None
        )

    def save_port(self, port: int) -> None:
        with self.database.transaction() as connection:
            connection.execute("REPLACE INTO setting VALUES ('port', ?)", [port])

    def profiles(self) -> dict[str, Profile]:
        found = {DEFAULT_PROFILE: Profile()}
        for name, settings in self.database.rows("SELECT name, settings FROM profile"):
            try:
                found[name] = msgspec.json.decode(settings, type=Profile)
            except msgspec.DecodeError as error:
                raise StoreError(
                    f"The profile {name} in {self.database.path} is not valid: {error}"
                ) from error
        return found

    def save_profile(self, name: str, profile: Profile) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "REPLACE INTO profile VALUES (?, ?)", [name, msgspec.json.encode(profile).decode()]
            )

    def invite(self) -> bytes:
        secret, now = secrets.token_bytes(16), time.time()
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM invitation WHERE expires < ?", [now])
            connection.execute(
                "INSERT INTO invitation VALUES (?, ?, ?)",
                [credential_of(secret), secret, now + INVITATION_SECONDS],
            )
        return secret

    def invitation(self, credential: str) -> bytes | None:
        query = "SELECT secret FROM invitation WHERE credential = ? AND expires > ?"
        return next((row[0] for row in self.database.rows(query, credential, time.time())), None)

    def redeem(self, credential: str, pairing: Pairing) -> bool:
        """Trades an invitation for a pairing. False if another connection got there first."""
        with self.database.transaction() as connection:
            if not connection.execute("DELETE FROM invitation WHERE credential = ?", [credential]).rowcount:
                return False
            connection.execute(
                "INSERT INTO pairing VALUES (?, ?, ?, ?, ?)",
                [credential_of(pairing.key), pairing.key, pairing.browser, pairing.profile, time.time()],
            )
        return True

    def pairings(self) -> dict[str, Pairing]:
        rows = self.database.rows("SELECT credential, key, browser, profile FROM pairing ORDER BY created")
        return {credential: Pairing(*rest) for credential, *rest in rows}

    def corrections(self, profile: str) -> list[StoredCorrection]:
        """The newest comes first."""
        query = "SELECT id, hash, label, likeness FROM correction WHERE profile = ? ORDER BY id DESC"
        return [StoredCorrection(*row) for row in self.database.rows(query, profile)]

    def save_correction(
        self, profile: str, content_hash: str, label: Label, likeness: bytes, files: list[bytes]
    ) -> None:
        """The image is kept, so that a later model can learn from it."""
        with self.database.transaction() as connection:
            connection.execute(
                "REPLACE INTO correction VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [profile, content_hash, label, likeness, msgspec.msgpack.encode(files), time.time()],
            )
