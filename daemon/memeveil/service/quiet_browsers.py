"""Notices a paired browser that is open while its extension is not connected: switched off, or removed."""

import asyncio
import time
from contextlib import suppress

import psutil

from memeveil.service.browsers import Browsers, Pairing
from memeveil.service.errors import StoreError

CHECK_EVERY_SECONDS = 60
REMEMBERED_SECONDS = 7 * 86400
# By a browser's own name for itself, the names of its process on each system, in lower case.
PROCESS_NAMES = {
    "Firefox": {"firefox", "firefox-bin", "firefox-esr"},
    "Chromium": {"chromium", "chromium-browser"},
    "Google Chrome": {"chrome", "google chrome"},
    "Microsoft Edge": {"msedge", "microsoft edge"},
    "Brave": {"brave", "brave browser"},
}


def quiet_seconds(pairing: Pairing) -> float:
    """Returns how long a browser has been open without its extension, or 0 if not in the last week."""
    return pairing.quiet_seconds if time.time() - pairing.quiet_at < REMEMBERED_SECONDS else 0


def open_brands(*, of_every_account: bool) -> set[str]:
    """Returns the browsers that have a process now. It reads processes' names and owners, and no more."""
    account = psutil.Process().username()
    names = {
        (process.info["name"] or "").lower().removesuffix(".exe")
        for process in psutil.process_iter(["name", "username"])
        if of_every_account or process.info["username"] == account
    }
    return {brand for brand, known in PROCESS_NAMES.items() if known & names}


class QuietBrowsers:
    def __init__(self, browsers: Browsers) -> None:
        self._browsers = browsers
        self._quiet_before: set[str] = set()

    async def keep_checking(self, *, of_every_account: bool) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_SECONDS)
            with suppress(StoreError):
                if self._unheard():
                    self.check(await asyncio.to_thread(open_brands, of_every_account=of_every_account))
                else:
                    self.check(set())

    def check(self, brands: set[str]) -> None:
        """Counts an interval for each browser that is quiet twice running: once may be while it starts."""
        quiet = {key: pairing for key, pairing in self._unheard().items() if _brand(pairing) in brands}
        for key in quiet.keys() & self._quiet_before:
            self._browsers.note_quiet(key, quiet_seconds(quiet[key]) + CHECK_EVERY_SECONDS)
        self._quiet_before = set(quiet)

    def _unheard(self) -> dict[str, Pairing]:
        """Returns the pairings of brands that have none connected. Processes do not tell two of one apart."""
        pairings = self._browsers.pairings()
        heard = {_brand(pairing) for key, pairing in pairings.items() if key in self._browsers.connected}
        return {key: pairing for key, pairing in pairings.items() if _brand(pairing) not in heard}


def _brand(pairing: Pairing) -> str:
    return pairing.brand or pairing.browser
