"""Cache, queue, worker, corrections and policy, in the order in which an image meets them."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Evidence, Reasons
from memeveil.judge.topics import Topic
from memeveil.models.pack import Pack, fingerprint
from memeveil.policy.decide import TOPIC, Decision, Label, decide
from memeveil.policy.profile import Profile
from memeveil.service.cache import EvidenceCache, content_hash
from memeveil.service.corrections import Corrections, pack_likeness
from memeveil.service.queue import Queue, Ticket
from memeveil.service.worker import Worker
from memeveil.store.store import DEFAULT_PROFILE, Store

MOST_REMEMBERED_FAULTS = 10_000


class Refused(Exception):
    """A request that is not allowed. `code` is one of the protocol's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Viewer:
    profile: str = DEFAULT_PROFILE
    site: str = ""
    private: bool = False


@dataclass(frozen=True)
class Verdict:
    hash: str
    revision: int
    decision: Decision
    scores: dict[str, float]
    caption: str


class Service:
    def __init__(self, pack: Pack, worker: Worker, store: Store, *, spread_blocks: bool = True) -> None:
        self.pack, self.worker, self.store = pack, worker, store
        self.profiles = store.profiles()
        self.on_policy: list[Callable[[str], None]] = []
        self.on_stale: list[Callable[[list[str]], None]] = []
        self._pack_id = pack.id
        self._spread_blocks = spread_blocks
        self._corrections = {name: Corrections(store.corrections(name)) for name in self.profiles}
        self._cache = EvidenceCache()
        self._queue = Queue()
        self._topics: dict[str, Topic] = {}
        self._faults: OrderedDict[str, tuple[str, str]] = OrderedDict()

    async def start(self) -> None:
        await self._queue.run(Ticket(-1), self.worker.start)

    def close(self) -> None:
        self._queue.close()
        self.worker.stop()

    def revision(self, profile: str) -> int:
        """Names all that a verdict depends on beside the image, so it needs no storing. Fits a JS number."""
        return int(
            fingerprint(self._pack_id, self.profiles[profile], self._corrections[profile].revision)[:12], 16
        )

    async def judge(self, files: list[bytes], viewer: Viewer, ticket: Ticket) -> Verdict:
        key = content_hash(files)
        return await self._verdict(key, await self._evidence(key, files, viewer, ticket), viewer)

    async def lookup(self, key: str, viewer: Viewer) -> Verdict:
        evidence = self._cache.get(key, touch=not viewer.private)
        if evidence is None:
            raise Refused("unknown_hash", "that image is not in the cache; upload it again")
        return await self._verdict(key, evidence, viewer)

    async def explain(self, files: list[bytes], viewer: Viewer, ticket: Ticket) -> tuple[Verdict, Reasons]:
        verdict = await self.judge(files, viewer, ticket)
        category = verdict.decision.category
        if category not in self.pack.manifest.categories:
            return verdict, Reasons(verdict.caption, [], [])
        return verdict, await self._queue.run(ticket, lambda: self.worker.call("explain", files, category))

    async def correct(self, files: list[bytes], label: Label, viewer: Viewer, ticket: Ticket) -> None:
        self._require_unlocked(viewer.profile)
        if viewer.private:
            raise Refused("private", "a correction is stored, and nothing from a private window may be")
        key = content_hash(files)
        evidence = await self._evidence(key, files, viewer, ticket)
        self.store.save_correction(viewer.profile, key, label, pack_likeness(evidence.likeness), files)
        self._corrections[viewer.profile] = Corrections(self.store.corrections(viewer.profile))
        self._announce(viewer.profile)

    def change_profile(self, name: str, **changes: Any) -> None:
        self._require_unlocked(name)
        changed: Profile = msgspec.structs.replace(self.profiles[name], **changes)
        self.store.save_profile(name, changed)
        self.profiles[name] = changed
        self._announce(name)

    async def _evidence(self, key: str, files: list[bytes], viewer: Viewer, ticket: Ticket) -> Evidence:
        if sum(map(len, files)) > limits.MAX_BYTES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_BYTES // 2**20} MiB")
        if len(files) > limits.MAX_UPLOAD_FRAMES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_UPLOAD_FRAMES} frames")

        def known() -> Evidence | None:
            if key in self._faults:
                raise Unjudgeable(*self._faults[key])
            return self._cache.get(key, touch=not viewer.private)

        async def in_turn() -> Evidence:
            # The same image may have been judged while this request waited.
            return known() or await self._infer(key, files, viewer)

        return known() or await self._queue.run(ticket, in_turn)

    async def _infer(self, key: str, files: list[bytes], viewer: Viewer) -> Evidence:
        try:
            evidence: Evidence = await self.worker.call("judge", files)
        except Unjudgeable as error:
            if error.code in ("crashed", "timeout"):
                self._faults[key] = error.code, error.message
                if len(self._faults) > MOST_REMEMBERED_FAULTS:
                    self._faults.popitem(last=False)
            raise
        if not viewer.private:
            self._cache.put(key, evidence)
            if self.on_stale and (smaller := self._cache.smaller_copies(evidence.likeness)):
                for listener in self.on_stale:
                    listener(smaller)
        return evidence

    async def _verdict(self, key: str, evidence: Evidence, viewer: Viewer) -> Verdict:
        topics = await self._topics_of(viewer.profile)
        larger = self._cache.larger_copies(evidence.likeness) if self._spread_blocks else []
        each = [
            copy.scores
            | {TOPIC + topic.words: topic.score(copy.embeddings, copy.caption) for topic in topics}
            for copy in [evidence, *larger]
        ]
        scores = {name: max(found[name] for found in each) for name in each[0]}
        thresholds = self.pack.thresholds(self.profiles[viewer.profile].rate_on(viewer.site))
        correction = self._corrections[viewer.profile].label_for(key, evidence.likeness)
        decision = decide(scores, dict.fromkeys(scores, 0.5) | thresholds, correction)
        return Verdict(key, self.revision(viewer.profile), decision, scores, evidence.caption)

    async def _topics_of(self, profile: str) -> list[Topic]:
        # The profile may change during a wait, and a verdict must match the revision that it carries.
        while new := [words for words in self.profiles[profile].topics if words not in self._topics]:
            await self._queue.run(Ticket(-1), partial(self._embed_topic, new[0]))
        return [self._topics[words] for words in self.profiles[profile].topics]

    async def _embed_topic(self, words: str) -> None:
        if words not in self._topics:
            self._topics[words] = await self.worker.call("topic", words)

    def _require_unlocked(self, profile: str) -> None:
        if self.profiles[profile].locked:
            raise Refused("locked", "this profile is locked")

    def _announce(self, profile: str) -> None:
        for listener in self.on_policy:
            listener(profile)
