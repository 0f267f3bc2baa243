"""`memeveil desktop`: the launcher, and start at login."""

from argparse import Namespace

from memeveil.cli.pin import unlocked_store
from memeveil.desktop import entries
from memeveil.desktop.remote import tell_daemon


def main(arguments: Namespace) -> int:
    if arguments.login == "off":
        unlocked_store()
    if arguments.login:
        entries.set_start_at_login(arguments.login == "on")
    if arguments.launcher:
        entries.set_launcher(arguments.launcher == "on")
    tell_daemon()
    return 0
