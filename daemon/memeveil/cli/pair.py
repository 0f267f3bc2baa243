"""`memeveil pair`: a code for a browser."""

import sys
from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.cli.household import unlocked_household
from memeveil.server.pairing import code_of


def main(arguments: Namespace) -> int:
    print(new_code(arguments.profile, standing=arguments.standing))
    if not arguments.standing:
        print(
            "Enter this code in the extension's options. It works once, for 24 hours or until a PIN is set.",
            file=sys.stderr,
        )
    return 0


def new_code(profile: str, *, standing: bool = False) -> str:
    household = unlocked_household()
    port = household.settings.port
    if port is None:
        raise CommandError(
            "The filter has not run yet, so it has no port. Start it with `memeveil run` first."
        )
    return code_of(port, household.browsers.invite(profile, standing=standing))
