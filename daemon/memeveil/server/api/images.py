"""Judging images that a bot or a moderator hands in."""

import asyncio

from msgspec import Struct
from msgspec.structs import asdict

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
    explain: bool = False


async def judge(call: Call) -> object:
    wanted = call.query(_Upload)
    viewer = Viewer(wanted.profile.lower(), wanted.site, thorough=True)
    return (await judge_upload(call, viewer)).summary()


async def time_steps(call: Call) -> object:
    """Times a browser's way to a verdict, for `memeveil bench`."""
    verdict = await judge_upload(call, Viewer())
    return {"seconds": verdict.evidence.seconds, "cleared": verdict.is_estimated}


async def inspect(call: Call) -> object:
    wanted = call.query(_Upload)
    viewer = Viewer(wanted.profile, private=True, thorough=True)
    if not wanted.explain:
        return (await judge_upload(call, viewer)).summary()
    verdict, reasons = await call.service.explain([await call.request.read()], viewer, JobPriority())
    return verdict.summary() | asdict(reasons) | {"thumbnail": verdict.evidence.thumbnail}


async def judge_upload(call: Call, viewer: Viewer) -> Verdict:
    call.household.profile(viewer.profile)
    # An upload is read only in its turn, so that many at once cannot fill the memory.
    async with call.access.turn_to_upload(call.request.content_length):
        try:
            data = await asyncio.wait_for(call.request.read(), STALL_SECONDS)
        except TimeoutError as error:
            raise Refused("timeout", f"the upload took more than {STALL_SECONDS} seconds") from error
        return await call.service.judge([data], viewer, JobPriority(PRIORITY, "http"))
