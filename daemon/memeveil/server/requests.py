"""What each of a browser's requests means: its call to the service, and its answer."""

import time
from dataclasses import asdict
from typing import Any

import msgspec

from memeveil.policy.profile import Profile, level_of, rate_of
from memeveil.server import messages
from memeveil.server.access import Access
from memeveil.service.errors import Refused
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Verdict, Viewer

Json = dict[str, Any]

# How far "last connected" may lag, if the daemon is killed.
NOTE_ALIVE_SECONDS = 600


class Browser:
    def __init__(self, service: Service, access: Access, credential: str) -> None:
        self.service, self.credential, self._access = service, credential, access
        self._household = service.household
        self._noted = time.monotonic()

    @property
    def profile(self) -> str:
        """Read each time, since a browser can be moved or revoked while it is connected."""
        name = self.service.store.credentials.profile_of(self.credential)
        if name is None:
            raise Refused("not_paired", "this browser has been revoked")
        if name not in self._household.profiles:  # A command made it a moment ago.
            self._household.reload()
        return name

    def note_alive(self) -> None:
        if time.monotonic() - self._noted > NOTE_ALIVE_SECONDS:
            self._noted = time.monotonic()
            self._household.note_seen(self.credential)

    def policy(self) -> Json:
        name = self.profile
        profile, pausing = self._household.profile(name), self._household.paused_until is not None
        return {
            "type": "policy",
            "revision": self.service.revision(name),
            "profile": name,
            "paused": profile.paused or pausing,
            "pause_is_timed": pausing and not profile.paused,
            "locked": self._household.is_locked(name),
            "keeps_log": profile.keeps_log,
            "preset": level_of(profile.false_alarm_rate),
            "sites": {site: level_of(rate) for site, rate in profile.sites.items()},
            "topics": profile.topics,
            "unchecked": profile.unchecked,
            "waiting": profile.waiting,
        }

    async def answer(self, request: messages.Request, files: list[bytes], ticket: Ticket) -> Json:
        if request.pin is not None:
            await self._household.lock.check(request.pin)
        name = self.profile
        unlocked = request.pin is not None or self._household.profile(name).trusted
        match request:
            case messages.AboutImage():
                viewer = Viewer(name, request.site, request.private)
                return await self._about_image(request, files, viewer, ticket, unlocked)
            case messages.Set():
                changed = _changed(self._household.profile(name), request)
                self._household.save_profile(name, changed, unlocked=unlocked)
                if request.paused is False:
                    self._household.end_pause()
            case messages.Reveal():
                self._household.require(unlocked)
            case messages.Settings():
                return {"type": "address", "url": self._access.one_time_address()}
        return {"type": "done"}

    async def _about_image(
        self, request: messages.AboutImage, files: list[bytes], viewer: Viewer, ticket: Ticket, unlocked: bool
    ) -> Json:
        match request:
            case messages.Judge():
                return _verdict(await self.service.judge(files, viewer, ticket))
            case messages.Lookup():
                return _verdict(await self.service.lookup(request.hash, viewer))
            case messages.Explain():
                self._household.require(unlocked)  # The caption is most of a meme.
                verdict, reasons = await self.service.explain(files, viewer, ticket)
                return {"type": "reasons", "category": verdict.decision.category, **asdict(reasons)}
            case messages.Ask():
                await self.service.ask_to_unblock(files, viewer, ticket)
            case messages.Correct():
                await self.service.correct(files, request.label, viewer, ticket, unlocked=unlocked)
        return {"type": "done"}


def error_message(request_id: int | None, code: str, message: str) -> Json:
    return {"type": "error", "id": request_id, "code": code, "message": message}


def _verdict(verdict: Verdict) -> Json:
    return {
        "type": "verdict",
        "hash": verdict.hash,
        "revision": verdict.revision,
        "action": verdict.decision.action,
        "category": verdict.decision.category,
    }


def _changed(profile: Profile, request: messages.Set) -> Profile:
    sites = dict(profile.sites)
    for site, level in request.sites.items():
        if level is None:
            sites.pop(site, None)
        else:
            sites[site] = rate_of(level)
    changes = {
        "paused": request.paused,
        "unchecked": request.unchecked,
        "waiting": request.waiting,
        "sites": sites,
        "topics": request.topics,
    }
    return msgspec.structs.replace(
        profile.with_preset(request.preset) if request.preset else profile,
        **{name: value for name, value in changes.items() if value is not None},
    )
