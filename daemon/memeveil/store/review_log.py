"""The log of blocked images, bounded in age and in size."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from msgspec import Struct

from memeveil.policy.decide import Label
from memeveil.store.database import Database

KEPT_DAYS = 30
MOST_BYTES = 50 * 2**20
ROW_OVERHEAD_BYTES = 500
PAGE = 40

_COLUMNS = "scores, tone, asked, b.id, b.time, b.profile, site, category, caption, c.label"
_MATCHING = """FROM blocked b LEFT JOIN correction c ON c.profile = b.profile AND c.hash = b.hash
    WHERE b.time > ?1 AND ?2 IN ('', b.profile) AND ?3 IN ('', category)
    AND (?4 = '' OR instr(casefold(site || ' ' || caption), casefold(?4)))
    AND (NOT ?5 OR asked)"""


class Filter(Struct, frozen=True):
    profile: str = ""
    category: str = ""
    text: str = ""
    asked: bool = False


@dataclass(frozen=True)
class Blocked:
    profile: str
    hash: str
    site: str
    category: str
    scores: dict[str, float]
    caption: str
    thumbnail: bytes
    likeness: bytes
    tone: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    scores: dict[str, float]
    tone: dict[str, str]
    # The person browsing has asked to see it, and awaits the answer.
    asked: bool
    id: int
    time: float
    profile: str
    site: str
    category: str
    caption: str
    correction: Label | None


class ReviewLog:
    def __init__(self, database: Database, most_bytes: int = MOST_BYTES) -> None:
        self._database, self._most_bytes = database, most_bytes

    def add(self, item: Blocked, *, asked: bool = False) -> None:
        """Logs a blocked image, once for each day and profile."""
        size = ROW_OVERHEAD_BYTES + len(item.thumbnail) + len(item.likeness) + len(item.caption.encode())
        found = [
            item.site,
            item.category,
            json.dumps(item.scores),
            item.caption,
            item.likeness,
            item.thumbnail,
            json.dumps(item.tone),
        ]
        with self._database.transaction(backed_up=False) as connection:
            connection.execute(
                """INSERT INTO blocked VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                    ON CONFLICT DO UPDATE SET asked = asked OR excluded.asked""",
                [time.time(), date.today().isoformat(), item.profile, item.hash, asked, size, *found],
            )
            # The oldest go first, and unanswered requests last.
            connection.execute(
                """DELETE FROM blocked WHERE id IN (SELECT id FROM
                    (SELECT id, sum(size) OVER (ORDER BY asked DESC, id DESC) AS total FROM blocked)
                    WHERE total > ?)""",
                [self._most_bytes],
            )

    def expire(self, now: float) -> None:
        self._database.change("DELETE FROM blocked WHERE time <= ?", now - KEPT_DAYS * 86400, backed_up=False)

    def erase(self) -> None:
        self._database.change("DELETE FROM blocked", backed_up=False)

    def page(self, wanted: Filter, before: int | None = None) -> list[Entry]:
        """Returns one page of entries, the newest first. `before` is the id at which the last page ended."""
        query = f"SELECT {_COLUMNS} {_MATCHING} AND (?6 IS NULL OR b.id < ?6) ORDER BY b.id DESC LIMIT {PAGE}"
        return [_entry(*row) for row in self._database.rows(query, *_values(wanted), before)]

    def entries(self, wanted: Filter) -> Iterator[Entry]:
        page = self.page(wanted)
        while page:
            yield from page
            page = self.page(wanted, page[-1].id)

    def counts_by_day(self, wanted: Filter) -> dict[str, int]:
        query = f"SELECT day, count(*) {_MATCHING} GROUP BY day"
        return {row[0]: row[1] for row in self._database.rows(query, *_values(wanted))}

    def categories(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT DISTINCT category FROM blocked ORDER BY 1")]

    def unanswered(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM blocked WHERE asked")[0][0])

    def item(self, number: int) -> Blocked | None:
        query = """SELECT profile, hash, site, category, scores, caption, thumbnail, likeness, tone
            FROM blocked WHERE id = ? AND time > ?"""
        for found in self._database.rows(query, number, _oldest()):
            profile, key, site, category, scores, caption, thumbnail, likeness, tone = found
            shown = caption, thumbnail, likeness, json.loads(tone)
            return Blocked(profile, key, site, category, json.loads(scores), *shown)
        return None


def _entry(scores: str, tone: str, asked: int, *rest: Any) -> Entry:
    return Entry(json.loads(scores), json.loads(tone), bool(asked), *rest)


def _oldest() -> float:
    return time.time() - KEPT_DAYS * 86400


def _values(wanted: Filter) -> list[object]:
    return [_oldest(), wanted.profile, wanted.category, wanted.text.strip(), wanted.asked]
