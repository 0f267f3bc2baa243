"""Pauses that end by themselves. They are not stored, so a restart ends them too."""

import asyncio
import time
from collections.abc import Callable

# In place of a profile's name, which is never empty.
EVERYONE = ""
PAUSE_TICK_SECONDS = 1


class TimedPauses:
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce
        self._running: dict[str, tuple[float, asyncio.Task[None]]] = {}

    def until(self, *names: str) -> float | None:
        """Returns the time at which the last of these profiles' pauses ends, or None if they have none."""
        return max((self._running[name][0] for name in names if name in self._running), default=None)

    def start(self, name: str, seconds: float) -> None:
        if name in self._running:
            self._running[name][1].cancel()
        until = time.time() + seconds
        self._running[name] = (
            until,
            asyncio.create_task(self._count_down(name, until, time.monotonic() + seconds)),
        )
        self._announce()

    def end(self, *names: str) -> None:
        for name in names:
            if name in self._running:
                self._running.pop(name)[1].cancel()
                self._announce()

    async def _count_down(self, name: str, by_clock: float, by_uptime: float) -> None:
        # The clock runs on through sleep, and uptime cannot be set back.
        while time.time() < by_clock and time.monotonic() < by_uptime:
            await asyncio.sleep(PAUSE_TICK_SECONDS)
        self.end(name)
