"""`memeveil pin`: sets, removes or recovers the PIN."""

import asyncio
import sys
from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.cli.household import ask, open_household, unlocked_household

LIMITS = """\
The PIN holds in the extension, the settings page, the tray and these commands. It does not stop someone who
edits their own account's files (a family install does), uses another browser, or removes an extension that no
policy pins. A page can also draw a meme with text and CSS, which is not filtered."""


def main(arguments: Namespace) -> int:
    if arguments.action == "recover":
        lock = open_household().lock
        code = asyncio.run(lock.recover(ask("Recovery code"), _new_pin()))
    else:
        lock = unlocked_household().lock
        if arguments.action == "remove":
            lock.remove()
            return 0
        print(LIMITS, file=sys.stderr)
        code = asyncio.run(lock.set(_new_pin()))
    print(f"The PIN is set. Keep this recovery code away from the computer; it is shown only now: {code}")
    return 0


def _new_pin() -> str:
    pin = ask("New PIN")
    if sys.stdin.isatty() and ask("The same again") != pin:
        raise CommandError("The two differ. Nothing has changed.")
    return pin
