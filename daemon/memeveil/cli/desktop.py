"""`memeveil desktop`: the launcher, and start at login."""

from argparse import Namespace

from memeveil.cli.household import open_household, require_pin
from memeveil.desktop import entries
from memeveil.desktop.host import change_start_at_login


def main(arguments: Namespace) -> int:
    if arguments.login:
        household, wanted = open_household(), arguments.login == "on"
        if not wanted:
            require_pin(household)
        change_start_at_login(household, wanted, unlocked=not wanted)
    if arguments.launcher:
        entries.set_launcher(arguments.launcher == "on")
    return 0
