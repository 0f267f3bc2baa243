"""Who sees what: profiles, their corrections and browsers, the pause, and what of it needs the PIN.

Every way to loosen the filter takes `unlocked`, which is true only once the PIN has been checked.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from memeveil.policy.decide import Label
from memeveil.policy.profile import BUILT_IN, MOST_SITE_RULES, Profile
from memeveil.service.changes import Changes
from memeveil.service.corrections import Corrections
from memeveil.service.errors import Refused
from memeveil.service.lock import Lock
from memeveil.store.database import StoreError
from memeveil.store.store import Store

MOST_PROFILES = 100
PAUSE_TICK_SECONDS = 1


class Household:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.lock = Lock(store.credentials)
        self.changes = Changes()
        self.connected: Counter[str] = Counter()
        self.paused_until: float | None = None
        self._pause: asyncio.Task[None] | None = None
        self.reload()

    def reload(self) -> None:
        """Also takes in what a command has written to the store."""
        self.profiles = self.store.profiles()
        self.corrections = {name: Corrections(self.store.corrections(name)) for name in self.profiles}
        self.changes.announce()

    def profile(self, name: str) -> Profile:
        if name not in self.profiles:
            known = ", ".join(self.profiles)
            raise Refused("unknown_profile", f"There is no profile named {name}. The profiles are: {known}.")
        return self.profiles[name]

    def is_locked(self, name: str) -> bool:
        return self.lock.is_set and not self.profiles[name].trusted

    def require(self, unlocked: bool) -> None:
        if not unlocked and self.lock.is_set:
            raise Refused("locked", "That needs the PIN.")

    def would_loosen(self, name: str, profile: Profile) -> bool:
        return name not in self.profiles or profile.is_looser_than(self.profiles[name])

    def save_profile(self, name: str, profile: Profile, *, unlocked: bool) -> None:
        if self.would_loosen(name, profile):
            self.require(unlocked)
        if len(profile.sites) > MOST_SITE_RULES:
            raise Refused("too_large", f"A profile holds at most {MOST_SITE_RULES} site rules.")
        if len({name, *self.profiles}) > MOST_PROFILES:
            raise Refused("too_large", f"There can be at most {MOST_PROFILES} profiles.")
        self.store.save_profile(name, profile)
        self.profiles[name] = profile
        self.corrections.setdefault(name, Corrections([]))
        self.changes.announce()

    def remove_profile(self, name: str, *, unlocked: bool) -> None:
        self.require(unlocked)
        if name in BUILT_IN:
            raise Refused("in_use", f"The {name} profile is built in.")
        if any(pairing.profile == name for pairing in self.store.credentials.pairings().values()):
            raise Refused("in_use", f"A browser uses the {name} profile. Give it another one first.")
        self.store.remove_profile(name)
        self.reload()

    def correct(
        self, name: str, key: str, label: Label, likeness: bytes, files: list[bytes], *, unlocked: bool
    ) -> None:
        self.require(unlocked)
        self.store.save_correction(name, key, label, likeness, files)
        self.corrections[name] = Corrections(self.store.corrections(name))
        self.changes.announce()

    def pause(self, seconds: float, *, unlocked: bool) -> None:
        """For every profile. It is not stored, so a restart ends it."""
        self.require(unlocked)
        self.end_pause()
        self.paused_until = time.time() + seconds
        self._pause = asyncio.create_task(self._count_down(self.paused_until, time.monotonic() + seconds))
        self.changes.announce()

    def end_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = self.paused_until = None
            self.changes.announce()

    def resume_all(self) -> None:
        for name, profile in self.profiles.items():
            if profile.paused:
                self.save_profile(name, msgspec.structs.replace(profile, paused=False), unlocked=False)
        self.end_pause()

    @contextmanager
    def connection_of(self, credential: str) -> Iterator[None]:
        self.connected[credential] += 1
        self.note_seen(credential)
        self.changes.announce()
        try:
            yield
        finally:
            self.connected -= Counter([credential])
            self.note_seen(credential)
            self.changes.announce()

    def note_seen(self, credential: str) -> None:
        with suppress(StoreError):  # A full disk is no reason to stop filtering.
            self.store.credentials.note_seen(credential)

    async def _count_down(self, by_clock: float, by_uptime: float) -> None:
        # The clock runs on through sleep, and uptime cannot be set back.
        while time.time() < by_clock and time.monotonic() < by_uptime:
            await asyncio.sleep(PAUSE_TICK_SECONDS)
        self.end_pause()
