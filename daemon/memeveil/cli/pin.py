"""`memeveil pin`, and asking for the PIN on behalf of other commands."""

import asyncio
import getpass
import sys
from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.desktop.remote import tell_daemon
from memeveil.service.lock import Lock
from memeveil.store.home import data_folder
from memeveil.store.store import Store

LIMITS = """\
The PIN holds in the extension, the settings page, the tray and these commands. It does not stop someone who
edits their own account's files (a family install does), uses another browser, or removes an extension that no
policy pins. A page can also draw a meme with text and CSS, which is not filtered."""


def main(arguments: Namespace) -> int:
    if arguments.action == "recover":
        lock = Lock(Store(data_folder()).credentials)
        code = asyncio.run(lock.recover(ask("Recovery code"), _new_pin()))
    else:
        lock = Lock(unlocked_store().credentials)
        if arguments.action == "remove":
            lock.remove()
            tell_daemon()
            return 0
        print(LIMITS, file=sys.stderr)
        code = asyncio.run(lock.set(_new_pin()))
    tell_daemon()
    print(f"The PIN is set. Keep this recovery code away from the computer; it is shown only now: {code}")
    return 0


def ask(what: str) -> str:
    """Never an argument, which other programs and the shell's history could read."""
    if sys.stdin and sys.stdin.isatty():
        return getpass.getpass(f"{what}: ")
    if not (line := sys.stdin.readline() if sys.stdin else ""):
        raise CommandError(f"That needs the {what}. Run it in a terminal, or give it on standard input.")
    return line.rstrip("\r\n")


def unlocked_store() -> Store:
    store = Store(data_folder())
    require_pin(store)
    return store


def require_pin(store: Store) -> None:
    lock = Lock(store.credentials)
    if lock.is_set:
        asyncio.run(lock.check(ask("PIN")))


def _new_pin() -> str:
    pin = ask("New PIN")
    if sys.stdin.isatty() and ask("The same again") != pin:
        raise CommandError("The two differ. Nothing has changed.")
    return pin
