"""What is remembered of verdicts: today's count and the log on disk, and recent images in memory."""

import asyncio
import logging
import time
from collections import OrderedDict
from contextlib import suppress
from datetime import date

from memeveil.policy.decide import Label
from memeveil.service.errors import Refused
from memeveil.service.household import Household
from memeveil.store.database import StoreError
from memeveil.store.review_log import Blocked

MOST_RECENT = 300
RECENT_SECONDS = 3600
MOST_UNANSWERED = 100
EXPIRE_EVERY_SECONDS = 600

log = logging.getLogger(__name__)


class Review:
    def __init__(self, household: Household) -> None:
        self._household, self._store = household, household.store
        self._recent: OrderedDict[tuple[str, str], float] = OrderedDict()
        self._day = date.today()
        self._counted: set[tuple[str, str]] = set()
        self._logged: set[tuple[str, str]] = set()

    @property
    def blocked_today(self) -> int:
        is_todays = self._store.setting("count_day") == date.today().isoformat()
        return int(self._store.setting("count")) if is_todays else 0

    def note_seen(self, profile: str, key: str) -> None:
        self._recent[profile, key] = time.time()
        self._recent.move_to_end((profile, key))
        if len(self._recent) > MOST_RECENT:
            self._recent.popitem(last=False)

    def recent(self, profile: str) -> list[str]:
        """Hashes, the newest first."""
        since = time.time() - RECENT_SECONDS
        seen = reversed(self._recent.items())
        return [key for (name, key), when in seen if name == profile and when > since]

    def note_blocked(self, item: Blocked) -> None:
        """Browsers ask about an image again after each change, and it counts once a day."""
        if self._day != date.today():
            self._day, self._counted, self._logged = date.today(), set(), set()
        seen = item.profile, item.hash
        try:
            if self._household.profiles[item.profile].keeps_log and seen not in self._logged:
                self._store.log.add(item)
                self._logged.add(seen)
            if seen not in self._counted:
                self._store.save_settings(
                    vital=False, count=self.blocked_today + 1, count_day=self._day.isoformat()
                )
                self._counted.add(seen)
                self._household.changes.announce()
        except StoreError:  # The verdict matters more than its record.
            log.exception("A blocked image could not be logged or counted")

    def ask(self, item: Blocked) -> None:
        """It is stored whether or not the profile keeps a log: the person chose to send it."""
        if self._store.log.unanswered() >= MOST_UNANSWERED:
            raise Refused("too_many", "Too many requests are waiting for an answer.")
        self._store.log.add(item, asked=True)
        self._household.changes.announce()

    def erase(self) -> None:
        self._store.log.erase()
        self._recent.clear()
        self._household.changes.announce()

    async def keep_expiring(self) -> None:
        """Goes by the earlier of two readings, so a clock that is wrong for a moment erases nothing."""
        while True:
            before = time.time()
            await asyncio.sleep(EXPIRE_EVERY_SECONDS)
            with suppress(StoreError):
                self._store.log.expire(min(before, time.time()))

    def correct(self, number: int, label: Label, *, unlocked: bool) -> None:
        item = self._store.log.item(number)
        if item is None:
            raise Refused("not_found", "That entry is no longer in the log.")
        self._household.correct(
            item.profile, item.hash, label, item.likeness, [item.thumbnail], unlocked=unlocked
        )
