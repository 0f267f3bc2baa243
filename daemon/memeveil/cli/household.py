"""Opens this account's stored state for a command, and asks for the PIN."""

import asyncio
import getpass
import sys
from contextlib import suppress

from memeveil.cli.errors import CommandError
from memeveil.desktop.remote import DaemonClient, NotRunning
from memeveil.home import data_folder
from memeveil.service.household import Household


def open_household() -> Household:
    """Opens this account's stored state for a command. A running daemon hears of each change to it."""
    household = Household.open(data_folder())
    household.changes.subscribe(_reload_daemon)
    return household


def unlocked_household() -> Household:
    household = open_household()
    require_pin(household)
    return household


def require_pin(household: Household) -> None:
    if household.lock.is_set:
        asyncio.run(household.lock.check(ask("PIN")))


def ask(what: str) -> str:
    """Reads a secret. It is never an argument, which other programs and the shell's history could read."""
    if sys.stdin and sys.stdin.isatty():
        return getpass.getpass(f"{what}: ")
    if not (line := sys.stdin.readline() if sys.stdin else ""):
        raise CommandError(f"That needs the {what}. Run it in a terminal, or give it on standard input.")
    return line.rstrip("\r\n")


def confirm(question: str) -> bool:
    """Asks a question of yes or no. With no terminal the answer is no."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _reload_daemon() -> None:
    with suppress(NotRunning):  # It will read the store when it starts.
        DaemonClient.of_this_account().post("reload")
