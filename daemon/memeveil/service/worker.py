"""Supervises the worker: only a process can be killed when it hangs, and only its exit returns its memory."""

import asyncio
import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import Any, Literal

from memeveil.judge.errors import Unjudgeable
from memeveil.models.errors import ModelError
from memeveil.service.worker_process import Loader, serve

DEADLINE_SECONDS = 60.0
TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Status:
    state: Literal["preparing", "ready", "broken"]
    provider: str = ""
    detail: str = ""
    # How much of a download has arrived, from 0 to 1.
    progress: float | None = None


class Worker:
    """Takes one call at a time; the queue sees to that."""

    def __init__(self, load: Loader, deadline: float = DEADLINE_SECONDS) -> None:
        self.load = load
        self._deadline = deadline
        self._process: BaseProcess | None = None
        self.status = Status("preparing")
        self.watchers: list[Callable[[Status], None]] = []

    async def start(self) -> None:
        if self._process and self._process.is_alive():
            return
        self._report(Status("preparing"))
        self._spawn()
        while True:
            try:
                kind, content = await asyncio.to_thread(self._pipe.recv)
            except (EOFError, OSError):
                kind, content = "broken", "The judge stopped while loading. Free some memory, then try again."
            if kind == "ready":
                return self._report(Status("ready", content))
            if kind == "progress":
                self._report(Status("preparing", "", *content))
            elif kind == "again":
                self._spawn()
            else:
                self.stop()
                self._report(Status("broken", detail=content))
                raise ModelError(content)

    async def restart(self, load: Loader) -> None:
        self.stop()
        self.load = load
        await self.start()

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._process = None

    async def call(self, method: str, *arguments: object) -> Any:
        try:
            await self.start()
        except ModelError as error:
            raise Unjudgeable("unavailable", str(error)) from error
        try:
            kind, content = await asyncio.to_thread(self._exchange, (method, arguments))
        except TimeoutError as error:
            self.stop()
            raise Unjudgeable("timeout", f"judging it took more than {self._deadline:g} seconds") from error
        except (EOFError, OSError) as error:
            self.stop()
            raise Unjudgeable("crashed", "it crashed the judge") from error
        if kind == "refused":
            raise content
        return content

    def _spawn(self) -> None:
        self.stop()
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(far_end, self.load), daemon=True)
        self._process.start()
        far_end.close()

    def _exchange(self, request: object) -> Any:
        self._pipe.send(request)
        # Counting ticks, not reading a clock, leaves out the time that the computer slept.
        for _ in range(round(self._deadline / TICK_SECONDS)):
            if self._pipe.poll(TICK_SECONDS):
                return self._pipe.recv()
        raise TimeoutError

    def _report(self, status: Status) -> None:
        self.status = status
        for watcher in list(self.watchers):
            watcher(status)
