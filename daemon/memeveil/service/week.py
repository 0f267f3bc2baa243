"""Sums up a profile's last seven days of the log, beside the seven before."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from memeveil.service.review import WEEK_DAYS, Review

MOST_SITES = 6


@dataclass(frozen=True)
class Trend:
    name: str
    now: int
    before: int


@dataclass(frozen=True)
class Week:
    profile: str
    total: Trend
    # From the oldest to today.
    days: list[dict[str, str | int]]
    categories: list[Trend]
    sites: list[Trend]


def last_days(count: int) -> list[str]:
    return [(date.today() - timedelta(ago)).isoformat() for ago in reversed(range(count))]


def weeks(review: Review, always: set[str]) -> list[Week]:
    """Returns the week of each profile that has entries in the fortnight, and of those in `always`."""
    tallies, days = review.tallies(date.today() - timedelta(2 * WEEK_DAYS - 1)), last_days(WEEK_DAYS)

    def trends(profile: str, by: str) -> list[Trend]:
        now, before = Counter[str](), Counter[str]()
        for tally in tallies:
            if tally.profile == profile and tally.day <= days[-1]:
                (now if tally.day in days else before)[getattr(tally, by)] += tally.count
        found = [Trend(name, now[name], before[name]) for name in now + before]
        return sorted(found, key=lambda trend: (-trend.now, -trend.before, trend.name))

    def week(profile: str) -> Week:
        by_day = {trend.name: trend.now for trend in trends(profile, "day")}
        return Week(
            profile,
            next(iter(trends(profile, "profile")), Trend(profile, 0, 0)),
            [{"day": day, "count": by_day.get(day, 0)} for day in days],
            trends(profile, "category"),
            trends(profile, "site")[:MOST_SITES],
        )

    return [week(profile) for profile in sorted(always | {tally.profile for tally in tallies})]
