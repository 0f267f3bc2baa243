"""Judging images that a bot or a moderator hands in.

The page sends a folder one file at a time, so the daemon opens no path and holds no archive.
"""

import asyncio
from pathlib import PurePosixPath

from aiohttp import web
from msgspec import Struct
from msgspec.structs import asdict

from memeveil.judge.errors import Unjudgeable
from memeveil.moderation import report
from memeveil.moderation.labels import harmful_or_not, read_labels
from memeveil.moderation.tune import Budget, Example, propose
from memeveil.moderation.tune_plot import plot
from memeveil.policy.profile import DEFAULT_PROFILE
from memeveil.server.api.call import Call
from memeveil.server.connection import STALL_SECONDS
from memeveil.server.messages import Site
from memeveil.service.errors import Refused
from memeveil.service.queue import JobPriority
from memeveil.service.service import Verdict, Viewer

# After every image that a browser is waiting for.
PRIORITY = 3


class _Upload(Struct):
    profile: str = DEFAULT_PROFILE
    site: Site = ""
    name: str = ""
    explain: bool = False


class _Folder(Struct):
    names: list[str]
    # By name, the content of each file that may be the table of labels.
    tables: dict[str, bytes] = {}


class _Tuning(Struct):
    profile: str
    budget: Budget
    examples: list[Example]


async def judge(call: Call) -> object:
    wanted = call.query(_Upload)
    viewer = Viewer(wanted.profile.lower(), wanted.site, thorough=True)
    return (await _judge(call, viewer)).summary()


async def time_steps(call: Call) -> object:
    """Times a browser's way to a verdict, for `memeveil bench`."""
    verdict = await _judge(call, Viewer())
    return {"seconds": verdict.evidence.seconds, "cleared": verdict.is_estimated}


async def inspect(call: Call) -> object:
    wanted = call.query(_Upload)
    viewer = Viewer(wanted.profile, private=True, thorough=True)
    if not wanted.explain:
        return (await _judge(call, viewer)).summary()
    verdict, reasons = await call.service.explain([await call.request.read()], viewer, JobPriority())
    return verdict.summary() | asdict(reasons) | {"thumbnail": verdict.evidence.thumbnail}


def report_frame(call: Call) -> object:
    return [report.opening(call.service.pack.manifest.categories), report.CLOSING]


async def report_row(call: Call) -> web.Response:
    wanted, categories = call.query(_Upload), call.service.pack.manifest.categories
    try:
        row = report.row(
            wanted.name, await _judge(call, Viewer(wanted.profile, private=True, thorough=True)), categories
        )
    except Unjudgeable as error:
        row = report.error_row(wanted.name, error.message, categories)
    return web.Response(text=row)


async def labels(call: Call) -> object:
    folder = await call.body(_Folder)
    found = read_labels([PurePosixPath(name) for name in folder.names], lambda name: folder.tables[str(name)])
    return [{"name": str(name), "harmful": harmful} for name, harmful in harmful_or_not(found).items()]


async def tune(call: Call) -> object:
    wanted = await call.body(_Tuning)
    proposal = propose(
        wanted.examples, call.service.pack, call.household.profile(wanted.profile), wanted.budget
    )
    return {"categories": proposal.rates, "lines": proposal.lines(), "plot": plot(proposal)}


async def _judge(call: Call, viewer: Viewer) -> Verdict:
    call.household.profile(viewer.profile)
    # An upload is read only in its turn, so that many at once cannot fill the memory.
    async with call.access.turn_to_upload(call.request.content_length):
        try:
            data = await asyncio.wait_for(call.request.read(), STALL_SECONDS)
        except TimeoutError as error:
            raise Refused("timeout", f"the upload took more than {STALL_SECONDS} seconds") from error
        return await call.service.judge([data], viewer, JobPriority(PRIORITY, "http"))
