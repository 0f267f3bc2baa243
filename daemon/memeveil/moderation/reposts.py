"""Groups a report's images with their near copies."""

from memeveil.judge.likeness import Likeness, LikenessIndex

# About 3 KB each. Past it the oldest is forgotten, and a later copy of that one starts a new group.
MOST_REMEMBERED = 20_000


class Reposts:
    def __init__(self) -> None:
        self._firsts: dict[int, Likeness] = {}
        self._index: LikenessIndex[int] = LikenessIndex()
        self._groups = 0

    def group_of(self, likeness: Likeness) -> int:
        """Returns a number that an image shares with its near copies."""
        for group in self._index.alike(likeness):
            if likeness.is_copy_of(self._firsts[group]) or self._firsts[group].is_copy_of(likeness):
                return group
        if len(self._firsts) >= MOST_REMEMBERED:
            self._index.remove(oldest := next(iter(self._firsts)))
            del self._firsts[oldest]
        self._groups += 1
        self._firsts[self._groups] = likeness
        self._index.add(self._groups, likeness)
        return self._groups
