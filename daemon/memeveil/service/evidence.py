"""Gets an image's evidence: from the cache, or in its turn from the worker."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Evidence
from memeveil.judge.topics import Topic
from memeveil.service.cache import EvidenceCache
from memeveil.service.queue import Queue, Ticket
from memeveil.service.worker import Worker

MOST_REMEMBERED_FAULTS = 10_000
URGENT = -1


class EvidenceSource:
    def __init__(self, worker: Worker) -> None:
        self.queue = Queue()
        self.on_stale: list[Callable[[list[str]], None]] = []
        self._worker = worker
        self.forget()

    def forget(self) -> None:
        """All that it holds came from one pack."""
        self.cache = EvidenceCache()
        self.topics: dict[str, Topic] = {}
        self._faults: OrderedDict[str, tuple[str, str]] = OrderedDict()

    async def of(self, key: str, files: list[bytes], ticket: Ticket, *, private: bool) -> Evidence:
        if sum(map(len, files)) > limits.MAX_BYTES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_BYTES // 2**20} MiB")
        if len(files) > limits.MAX_UPLOAD_FRAMES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_UPLOAD_FRAMES} frames")

        def known() -> Evidence | None:
            if key in self._faults:
                raise Unjudgeable(*self._faults[key])
            return self.cache.get(key, touch=not private)

        async def in_turn() -> Evidence:
            # The same image may have been judged while this request waited.
            return known() or await self._infer(key, files, private)

        return known() or await self.queue.run(ticket, in_turn)

    async def call(self, ticket: Ticket, method: str, *arguments: object) -> Any:
        return await self.queue.run(ticket, partial(self._worker.call, method, *arguments))

    async def embed_topic(self, phrase: str) -> None:
        async def in_turn() -> None:
            if phrase not in self.topics:
                self.topics[phrase] = await self._worker.call("topic", phrase)

        await self.queue.run(Ticket(URGENT), in_turn)

    async def _infer(self, key: str, files: list[bytes], private: bool) -> Evidence:
        try:
            evidence: Evidence = await self._worker.call("judge", files)
        except Unjudgeable as error:
            if error.code in ("crashed", "timeout"):
                self._faults[key] = error.code, error.message
                if len(self._faults) > MOST_REMEMBERED_FAULTS:
                    self._faults.popitem(last=False)
            raise
        if not private:
            self.cache.put(key, evidence)
            if self.on_stale and (smaller := self.cache.smaller_copies(evidence.likeness)):
                for listener in self.on_stale:
                    listener(smaller)
        return evidence
