"""Adds up how long each step of judging an image takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch(defaultdict[str, float]):
    """Seconds by the clock, for each step. Steps overlap, so they add up to more than the whole."""

    def __init__(self) -> None:
        super().__init__(float)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[step] += time.perf_counter() - start
