"""The one call that a bot may make, and its OpenAPI description."""

import json
from importlib import metadata
from pathlib import Path

import msgspec

from memeveil.policy.profile import DEFAULT_PROFILE, profile_name
from memeveil.server.address import HOST
from memeveil.server.api.call import Call
from memeveil.server.api.uploads import behind_browsers, uploaded
from memeveil.server.messages import Site
from memeveil.service.service import Viewer

DESCRIPTION = Path(__file__).with_name("openapi.json")


class _Options(msgspec.Struct):
    profile: str = DEFAULT_PROFILE
    site: Site = ""
    explain: bool = False


async def judge(call: Call) -> object:
    async with uploaded(call) as upload:
        options = msgspec.convert(upload.fields, _Options, strict=False)
        viewer = Viewer(profile_name(options.profile), options.site, thorough=True)
        if not options.explain:
            return (await call.service.judge([upload.data], viewer, behind_browsers())).summary()
        verdict, reasons = await call.service.explain([upload.data], viewer, behind_browsers())
    return verdict.summary() | msgspec.structs.asdict(reasons)


def openapi(call: Call) -> object:
    description = json.loads(DESCRIPTION.read_bytes())
    description["info"]["version"] = metadata.version("memeveil")
    return description | {"servers": [{"url": f"http://{HOST}:{call.access.port}"}]}
