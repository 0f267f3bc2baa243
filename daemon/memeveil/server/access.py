"""Who may call the HTTP API.

There are no cookies: a browser sends those to every port of a host, and with other sites' requests.
"""

import asyncio
import hmac
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import Literal

from memeveil.server.address import HOST
from memeveil.service.errors import Refused
from memeveil.store.credentials import Credentials, credential_of

TICKET_SECONDS = 600
UNLOCKED_SECONDS = 300
MOST_KEPT = 64
# Small uploads may be many, so that a graphics card gets its batches.
UPLOADS_AT_ONCE = {"small": 32, "large": 4}
SMALL_UPLOAD = 2 * 2**20


@dataclass
class Caller:
    """The account's own commands and tray, a settings page, or a bot."""

    kind: Literal["owner", "page", "bot"]
    unlocked_at: float | None = None
    # The PIN that opened it. Another PIN shuts it.
    pin_salt: bytes = b""


class Access:
    def __init__(self, port: int, credentials: Credentials) -> None:
        self.port = port
        self.owner_key = secrets.token_urlsafe(32)
        self._credentials = credentials
        self._uploads = {size: asyncio.Semaphore(most) for size, most in UPLOADS_AT_ONCE.items()}
        self._tickets: OrderedDict[str, float] = OrderedDict()
        self._pages: OrderedDict[str, Caller] = OrderedDict()

    def turn_to_upload(self, length: int | None) -> asyncio.Semaphore:
        return self._uploads["small" if length is not None and length <= SMALL_UPLOAD else "large"]

    def one_time_address(self) -> str:
        """The ticket is in the fragment, which no browser sends or logs."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[_name(ticket)] = time.time()
        if len(self._tickets) > MOST_KEPT:
            self._tickets.popitem(last=False)
        return f"http://{HOST}:{self.port}/settings#ticket={ticket}"

    def open_page(self, ticket: str) -> str:
        if not 0 <= time.time() - self._tickets.pop(_name(ticket), 0) < TICKET_SECONDS:
            raise Refused("unauthenticated", "This address has been used, or has expired.")
        token = secrets.token_urlsafe(32)
        self._pages[_name(token)] = Caller("page")
        if len(self._pages) > MOST_KEPT:
            self._pages.popitem(last=False)
        return token

    def caller(self, token: str) -> Caller:
        if hmac.compare_digest(_name(token), _name(self.owner_key)):
            return Caller("owner")
        if page := self._pages.get(_name(token)):
            self._pages.move_to_end(_name(token))
            return page
        if self._credentials.is_token(token):
            return Caller("bot")
        raise Refused("unauthenticated", "That token is missing, unknown or revoked.")

    def unlock(self, caller: Caller) -> None:
        """Once the PIN has been checked, and again at each use."""
        pin = self._credentials.pin()
        caller.unlocked_at, caller.pin_salt = time.time(), pin.salt if pin else b""

    def is_unlocked(self, caller: Caller) -> bool:
        pin = self._credentials.pin()
        if pin is None:
            return True
        is_fresh = caller.unlocked_at is not None and 0 <= time.time() - caller.unlocked_at < UNLOCKED_SECONDS
        return is_fresh and caller.pin_salt == pin.salt


def _name(secret: str) -> str:
    return credential_of(secret.encode(errors="replace"))
