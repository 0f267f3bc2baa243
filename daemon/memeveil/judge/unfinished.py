"""Work on an image that a call soon after will need again."""

import hashlib
import threading
from collections.abc import Sequence
from typing import Generic, TypeVar

Work = TypeVar("Work")


class Unfinished(Generic[Work]):
    """Holds the work on a few images, each until it is taken or pushed out by later ones."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._kept: dict[bytes, Work] = {}

    def keep(self, files: Sequence[bytes], work: Work) -> None:
        key = _key(files)
        with self._lock:
            self._kept[key] = work
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]

    def take(self, files: Sequence[bytes]) -> Work | None:
        if not self._kept:
            return None
        key = _key(files)
        with self._lock:
            return self._kept.pop(key, None)


def _key(files: Sequence[bytes]) -> bytes:
    return b"".join(hashlib.sha256(data).digest() for data in files)
