"""How the account's own commands find the running daemon, and know that it is the one that answers."""

import hmac
from pathlib import Path

import msgspec

HOST = "127.0.0.1"
FILE_NAME = "daemon.json"


class Address(msgspec.Struct, frozen=True):
    port: int
    pid: int
    # New at each start, and readable by the account alone.
    key: str

    def save(self, folder: Path) -> None:
        """Writes it over the last one, which needs no room on a full disk."""
        (path := folder / FILE_NAME).touch(mode=0o600)
        path.chmod(0o600)
        with path.open("r+b") as file:
            file.write(msgspec.json.encode(self))
            file.truncate()

    @classmethod
    def load(cls, folder: Path) -> "Address | None":
        try:
            return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return None


def proof_of(key: str, nonce: str) -> str:
    return hmac.digest(key.encode(), nonce.encode(errors="replace"), "sha256").hex()
