"""A profile's corrections. Each decides its image and that image's near copies."""

from collections.abc import Iterator

import msgspec

from memeveil.judge.likeness import Likeness, LikenessIndex
from memeveil.policy.decide import Label
from memeveil.store.store import StoredCorrection


def pack_likeness(likeness: Likeness) -> bytes:
    return msgspec.msgpack.encode([likeness.width, likeness.height, likeness.sketch, likeness.caption])


class Corrections:
    def __init__(self, newest_first: list[StoredCorrection], revision: tuple[int, int]) -> None:
        self.revision = revision
        self._stored = newest_first
        self._hashes = {entry.hash for entry in newest_first}
        self._likenesses = [Likeness(*msgspec.msgpack.decode(entry.likeness)) for entry in newest_first]
        self._index: LikenessIndex[int] = LikenessIndex()
        for index, likeness in enumerate(self._likenesses):
            self._index.add(index, likeness)

    def __len__(self) -> int:
        return len(self._stored)

    def __iter__(self) -> Iterator[StoredCorrection]:
        return iter(self._stored)

    def __contains__(self, key: str) -> bool:
        return key in self._hashes

    def label_for(self, key: str, likeness: Likeness) -> Label | None:
        """Returns the newest label that applies to an image, so a change of mind holds for every copy."""
        for index in self._index.alike(likeness):
            entry, marked = self._stored[index], self._likenesses[index]
            if entry.hash == key or _covers(entry.label, marked, likeness):
                return entry.label
        return None


def _covers(label: Label, marked: Likeness, other: Likeness) -> bool:
    if marked.is_thumbnail and other.area > marked.area:
        # Someone who passed a thumbnail may not have been able to read it.
        return label == "harmful" and marked.is_copy_of(other)
    return other.is_copy_of(marked)
