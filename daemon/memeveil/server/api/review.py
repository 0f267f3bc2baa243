"""Reading, correcting, exporting and erasing the log."""

from dataclasses import asdict
from datetime import date, timedelta
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from memeveil.moderation.log_export import as_csv, as_json
from memeveil.policy.decide import Label
from memeveil.server.api.call import Call
from memeveil.service.review import KEPT_DAYS, PAGE, Filter

RowId = Annotated[int, Meta(ge=0, lt=2**53)]


class _Place(Struct):
    before: RowId | None = None


class _Correction(Struct):
    id: RowId
    label: Label


def page(call: Call) -> object:
    log, wanted = call.household.review, call.query(Filter)
    entries, counts = log.page(wanted, call.query(_Place).before), log.counts_by_day(wanted)
    days = [(date.today() - timedelta(ago)).isoformat() for ago in reversed(range(KEPT_DAYS))]
    return {
        "entries": [
            asdict(entry) | {"thumbnail": item.thumbnail} for entry in entries if (item := log.item(entry.id))
        ],
        "more": len(entries) == PAGE,
        "total": sum(counts.values()),
        "days": [{"day": day, "count": counts.get(day, 0)} for day in days],
        "categories": log.categories(),
    }


async def correct(call: Call) -> None:
    wanted = await call.body(_Correction)
    call.household.correct_entry(wanted.id, wanted.label, unlocked=call.unlocked)


def erase(call: Call) -> None:
    call.service.review.erase()


def export_csv(call: Call) -> web.Response:
    return web.Response(
        body=as_csv(call.household.review.entries(call.query(Filter))), content_type="text/csv"
    )


def export_json(call: Call) -> web.Response:
    return web.json_response(text=as_json(call.household.review.entries(call.query(Filter))))
