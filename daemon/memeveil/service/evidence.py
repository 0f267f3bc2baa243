"""Gets an image's evidence: from the cache, or in its turn from the worker."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Evidence
from memeveil.judge.topics import Topic
from memeveil.service.cache import EvidenceCache
from memeveil.service.queue import JobPriority, Queue
from memeveil.service.worker import Interrupted, Worker
from memeveil.service.worker_messages import EmbedTopic, JudgeImage, Request

MOST_REMEMBERED_FAULTS = 10_000
URGENT = -1

Result = TypeVar("Result")


@dataclass
class _Flight:
    """What the requests for one image share, for as long as any of them is unanswered."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    evidence: Evidence | None = None


class EvidenceSource:
    def __init__(self, worker: Worker) -> None:
        self.queue = Queue(lambda: worker.at_once)
        self.on_stale: list[Callable[[list[str]], None]] = []
        self._worker = worker
        self._flights: WeakValueDictionary[str, _Flight] = WeakValueDictionary()
        self.forget()

    def forget(self) -> None:
        """Drops all that it holds, which came from one pack."""
        self.cache = EvidenceCache()
        self.topics: dict[str, Topic] = {}
        self._faults: OrderedDict[str, tuple[str, str]] = OrderedDict()
        for flight in self._flights.values():
            flight.evidence = None

    async def of(
        self,
        key: str,
        files: list[bytes],
        priority: JobPriority,
        thresholds: Mapping[str, float] | None,
        *,
        private: bool,
    ) -> Evidence:
        """Returns an image's evidence. With `thresholds`, the gate's will do if it lies far below them."""
        if sum(map(len, files)) > limits.MAX_BYTES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_BYTES // 2**20} MiB")
        if len(files) > limits.MAX_UPLOAD_FRAMES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_UPLOAD_FRAMES} frames")
        flight = self._flights.setdefault(key, _Flight())

        def known() -> Evidence | None:
            if key in self._faults:
                raise Unjudgeable(*self._faults[key])
            found = self.cache.get(key, touch=not private), flight.evidence
            return next((each for each in found if each and each.is_enough_for(thresholds)), None)

        async def in_turn() -> Evidence:
            async with flight.turn:
                # The same image may have been judged while this request waited.
                evidence = flight.evidence = known() or await self._infer(key, files, thresholds)
            return self._kept(key, evidence, private)

        return (
            self._kept(key, found, private) if (found := known()) else await self._in_turn(priority, in_turn)
        )

    async def call(self, priority: JobPriority, request: Request[Result]) -> Result:
        return await self._in_turn(priority, partial(self._worker.call, request))

    async def embed_topic(self, phrase: str) -> None:
        async def in_turn() -> None:
            if phrase not in self.topics:
                self.topics[phrase] = await self._worker.call(EmbedTopic(phrase))

        await self._in_turn(JobPriority(URGENT), in_turn, alone=True)

    async def _in_turn(
        self, priority: JobPriority, work: Callable[[], Coroutine[Any, Any, Result]], alone: bool = False
    ) -> Result:
        # Once for a crash beside another image, and once for a graphics card that failed.
        for is_retry in (False, True, True):
            try:
                return await self.queue.run(
                    JobPriority(URGENT) if is_retry else priority, work, alone=alone or is_retry
                )
            except Interrupted:
                continue
        raise Unjudgeable("failed", "the judge stopped again and again")

    async def _infer(self, key: str, files: list[bytes], thresholds: Mapping[str, float] | None) -> Evidence:
        try:
            return await self._worker.call(JudgeImage(files, thresholds))
        except Unjudgeable as error:
            # A private window's too, or its page could stop the judge again and again.
            if error.code in ("crashed", "timeout"):
                self._faults[key] = error.code, error.message
                if len(self._faults) > MOST_REMEMBERED_FAULTS:
                    self._faults.popitem(last=False)
            raise

    def _kept(self, key: str, evidence: Evidence, private: bool) -> Evidence:
        is_new = not private and self.cache.put(key, evidence)
        if is_new and self.on_stale and (smaller := self.cache.smaller_copies(evidence.likeness)):
            for listener in self.on_stale:
                listener(smaller)
        return evidence
