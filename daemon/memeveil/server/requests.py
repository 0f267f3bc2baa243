"""What each request means: its call to the service, and its answer."""

from dataclasses import asdict
from typing import Any

from memeveil.policy.profile import level_of, rate_of, site_name
from memeveil.server import messages
from memeveil.service.queue import Ticket
from memeveil.service.service import Refused, Service, Verdict, Viewer

Json = dict[str, Any]
Request = messages.Set | messages.Lookup | messages.UploadMessage

MOST_SITE_RULES = 5000


async def answer(
    service: Service, profile: str, request: Request, files: list[bytes], ticket: Ticket
) -> Json:
    if isinstance(request, messages.Set):
        service.change_profile(profile, **_changes(request, service.profiles[profile].sites))
        return {"type": "done"}
    viewer = Viewer(profile, request.site, request.private)
    match request:
        case messages.Judge():
            return _verdict(await service.judge(files, viewer, ticket))
        case messages.Lookup():
            return _verdict(await service.lookup(request.hash, viewer))
        case messages.Explain():
            verdict, reasons = await service.explain(files, viewer, ticket)
            return {"type": "reasons", "category": verdict.decision.category, **asdict(reasons)}
        case messages.Correct():
            await service.correct(files, request.label, viewer, ticket)
            return {"type": "done"}


def error_message(request_id: int | None, code: str, message: str) -> Json:
    return {"type": "error", "id": request_id, "code": code, "message": message}


def policy_message(service: Service, name: str) -> Json:
    profile = service.profiles[name]
    return {
        "type": "policy",
        "revision": service.revision(name),
        "paused": profile.paused,
        "locked": profile.locked,
        "preset": level_of(profile.false_alarm_rate),
        "sites": {site: level_of(rate) for site, rate in profile.sites.items()},
        "topics": profile.topics,
        "unchecked": profile.unchecked,
        "waiting": profile.waiting,
    }


def _verdict(verdict: Verdict) -> Json:
    return {
        "type": "verdict",
        "hash": verdict.hash,
        "revision": verdict.revision,
        "action": "blur" if verdict.decision.flagged else "show",
        "category": verdict.decision.category,
    }


def _changes(request: messages.Set, old_sites: dict[str, float]) -> Json:
    sites = dict(old_sites)
    for site, level in request.sites.items():
        name = site_name(site)
        if level is None:
            sites.pop(name, None)
        else:
            sites[name] = rate_of(level)
    if len(sites) > MOST_SITE_RULES:
        raise Refused("too_large", f"a profile holds at most {MOST_SITE_RULES} site rules")
    changes = {
        "paused": request.paused,
        "false_alarm_rate": request.preset and rate_of(request.preset),
        "unchecked": request.unchecked,
        "waiting": request.waiting,
        "sites": sites,
        "topics": request.topics,
    }
    return {name: value for name, value in changes.items() if value is not None}
