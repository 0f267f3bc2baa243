"""Notifies listeners that the daemon's state has changed."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Changes:
    def __init__(self) -> None:
        self.count = 0
        self._listeners: list[Callable[[], None]] = []

    def announce(self) -> None:
        self.count += 1
        for listener in list(self._listeners):
            listener()

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    @contextmanager
    def subscribed(self, listener: Callable[[], None]) -> Iterator[None]:
        self.subscribe(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def wait(self, seen: int, seconds: float) -> None:
        """Returns once the count is no longer `seen`, or the time is up."""
        if seen == self.count:
            changed = asyncio.Event()
            with self.subscribed(changed.set), suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), seconds)
