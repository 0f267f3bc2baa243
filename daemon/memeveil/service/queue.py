"""Gives the worker to one job at a time: the most urgent first, and of those the oldest."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass
class Ticket:
    """Its owner may change the priority while the job waits. Lower goes first."""

    priority: int = 0


class Queue:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[Any], tuple[Ticket, Callable[[], Coroutine[Any, Any, Any]]]] = {}
        self._runner: asyncio.Task[None] | None = None

    async def run(self, ticket: Ticket, job: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Cancelling drops a job that waits. One that has begun runs on, and its result is dropped."""
        answer: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting[answer] = ticket, job
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._drain())
        try:
            return await answer
        finally:
            self._waiting.pop(answer, None)

    def close(self) -> None:
        if self._runner:
            self._runner.cancel()

    async def _drain(self) -> None:
        while self._waiting:
            answer = min(self._waiting, key=lambda waiter: self._waiting[waiter][0].priority)
            _, job = self._waiting.pop(answer)
            if answer.done():
                continue
            try:
                result = await job()
            except Exception as error:
                if not answer.done():
                    answer.set_exception(error)
            else:
                if not answer.done():
                    answer.set_result(result)
