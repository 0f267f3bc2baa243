"""The queue for the worker: the most urgent first, and otherwise each client and each tab in turn."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from memeveil.service.errors import Refused

MOST_WAITING = 256
# So that no client starves, each step down in priority costs it only this many turns against other clients.
TURNS_FOR_A_STEP = 4
LOWEST_STEP = 3
# Long jobs have places of their own beside the others, so that they cannot take them all.
LONG_PLACES = 1

Result = TypeVar("Result")


@dataclass
class JobPriority:
    """How urgent a job is, and whose. A lower level goes first, and may be changed while the job waits."""

    level: int = 0
    client: Hashable = None
    tab: int = 0


@dataclass(eq=False)
class _Job:
    priority: JobPriority
    work: Callable[[], Coroutine[Any, Any, Any]]
    alone: bool
    is_long: bool
    # The turn since which its client, and its tab, have had none.
    client_since: int
    tab_since: int
    answer: asyncio.Future[Any] = field(default_factory=asyncio.Future)


class Queue:
    def __init__(self, places: Callable[[], int] = lambda: 1) -> None:
        self._places = places
        self._waiting: list[_Job] = []
        self._running: dict[asyncio.Task[Any], _Job] = {}
        self._turn = 0

    async def run(
        self,
        priority: JobPriority,
        work: Callable[[], Coroutine[Any, Any, Result]],
        *,
        alone: bool = False,
        is_long: bool = False,
    ) -> Result:
        """Runs `work` in its turn. Cancelling drops a job that waits; one that has begun runs on unheard."""
        if len(self._waiting) >= MOST_WAITING and priority.level >= 0:
            raise Refused("busy", f"{MOST_WAITING} images are waiting already")
        self._waiting.append(job := _Job(priority, work, alone, is_long, self._turn, self._turn))
        self._fill()
        try:
            result: Result = await job.answer
            return result
        finally:
            if job in self._waiting:
                self._waiting.remove(job)
                self._fill()

    def close(self) -> None:
        for job in self._waiting:
            job.answer.cancel()
        for task in self._running:
            task.cancel()

    def _fill(self) -> None:
        self._waiting = [job for job in self._waiting if not job.answer.done()]
        while job := self._next():
            if self._running and (job.alone or any(other.alone for other in self._running.values())):
                return
            self._waiting.remove(job)
            self._turn += 1
            for other in self._waiting:
                if other.priority.client == job.priority.client:
                    other.client_since = self._turn
                    if other.priority.tab == job.priority.tab:
                        other.tab_since = self._turn
            self._running[task := asyncio.create_task(job.work())] = job
            task.add_done_callback(self._finish)

    def _next(self) -> _Job | None:
        """Picks, of the jobs that there is a place for, the one whose turn it is."""
        long = sum(job.is_long for job in self._running.values())
        has_place = {True: long < LONG_PLACES, False: len(self._running) - long < self._places()}
        firsts: dict[Hashable, _Job] = {}
        for job in sorted(self._waiting, key=lambda job: (job.priority.level, job.tab_since)):
            if has_place[job.is_long]:
                firsts.setdefault(job.priority.client, job)
        return min(
            firsts.values(),
            key=lambda job: TURNS_FOR_A_STEP * min(job.priority.level, LOWEST_STEP) + job.client_since,
            default=None,
        )

    def _finish(self, task: asyncio.Task[Any]) -> None:
        answer = self._running.pop(task).answer
        error = None if task.cancelled() else task.exception()
        if task.cancelled() or answer.done():
            answer.cancel()
        elif error:
            answer.set_exception(error)
        else:
            answer.set_result(task.result())
        self._fill()
