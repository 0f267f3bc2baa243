"""Supervises the worker: only a process can be killed when it hangs, and only its exit returns its memory."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from memeveil.judge.errors import Unjudgeable
from memeveil.models.errors import ModelError
from memeveil.service.worker_link import Link, Message
from memeveil.service.worker_process import Loader

DEADLINE_SECONDS = 60.0
TICK_SECONDS = 1.0
IDLE_SECONDS = 30 * 60.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: Literal["preparing", "ready", "broken"]
    provider: str = ""
    detail: str = ""
    # How much of a download has arrived, from 0 to 1.
    progress: float | None = None


class Interrupted(Exception):
    """The worker ended, and this call may not be why. Made again with no other beside it, it will tell."""


class Worker:
    def __init__(self, load: Loader, deadline: float = DEADLINE_SECONDS, idle: float = IDLE_SECONDS) -> None:
        self.load = load
        self.status = Status("preparing")
        self.watchers: list[Callable[[Status], None]] = []
        # How many calls it takes side by side. The queue sees to that.
        self.at_once = 1
        self.link: Link | None = None
        self._deadline, self._idle = deadline, idle
        self._starting = asyncio.Lock()
        self._rest: asyncio.TimerHandle | None = None
        # For each call under way, whether another has run beside it.
        self._had_company: dict[object, bool] = {}
        self._why_on_cpu = ""

    async def start(self) -> Link:
        async with self._starting:
            if not (self.link and self.link.is_alive):
                try:
                    await self._load()
                except BaseException:
                    self.stop()
                    raise
                self._rest_later()
            assert self.link
            return self.link

    async def restart(self, load: Loader) -> None:
        self.stop()
        self.load, self._why_on_cpu = load, ""
        await self.start()

    def stop(self) -> None:
        if self._rest:
            self._rest.cancel()
        if self.link:
            self.link.close()
            self.link = None

    async def call(self, method: str, *arguments: object) -> Any:
        try:
            link = await self.start()
        except ModelError as error:
            raise Unjudgeable("unavailable", str(error)) from error
        answer = link.ask(method, arguments)
        self._had_company = dict.fromkeys([*self._had_company, answer], bool(self._had_company))
        try:
            kind, content = await self._in_time(answer)
        finally:
            had_company = self._had_company.pop(answer)
            self._rest_later()
        if kind == "result":
            return content
        if kind == "refused":
            raise content
        link.close()
        log.warning("The worker was stopped during %s: %s", method, kind)
        if kind == "lost":
            self._leave_the_device(content)
        if kind == "lost" or had_company:
            raise Interrupted
        if kind == "late":
            raise Unjudgeable("timeout", f"judging it took more than {self._deadline:g} seconds")
        raise Unjudgeable("crashed", "it crashed the judge")

    async def _load(self) -> None:
        self._report(Status("preparing"))
        kind, content = "again", None
        while kind != "ready":
            if kind == "lost":
                self._leave_the_device(content)
            if kind in ("again", "lost"):
                self.stop()
                self.link = Link(self.load, cpu_only=bool(self._why_on_cpu))
            elif kind == "progress":
                assert content
                self._report(Status("preparing", "", *content))
            else:
                why = content or "The judge stopped while loading. Free some memory, then try again."
                log.error("The models did not load: %s", why)
                self._report(Status("broken", detail=why))
                raise ModelError(why)
            assert self.link
            kind, content = await self.link.news.get()
        assert content
        provider, self.at_once = content
        self._report(Status("ready", provider, self._why_on_cpu))

    async def _in_time(self, answer: asyncio.Future[Message]) -> Message:
        # Counting ticks, not reading a clock, leaves out the time that the computer slept.
        for _ in range(round(self._deadline / TICK_SECONDS)):
            if (await asyncio.wait([answer], timeout=TICK_SECONDS))[0]:
                return answer.result()
        return "late", None

    def _leave_the_device(self, cause: object) -> None:
        log.warning("The graphics card failed: %s", cause)
        self._why_on_cpu = f"The graphics card failed, so the processor has taken over ({str(cause)[:160]})."

    def _rest_later(self) -> None:
        """The next call starts it again."""
        if self._rest:
            self._rest.cancel()
        self._rest = asyncio.get_running_loop().call_later(self._idle, self._rest_if_idle)

    def _rest_if_idle(self) -> None:
        if not self._had_company and not self._starting.locked():
            self.stop()

    def _report(self, status: Status) -> None:
        self.status = status
        for watcher in list(self.watchers):
            watcher(status)
