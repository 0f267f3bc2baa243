"""`memeveil token`: a token with which a bot may have images judged, and do nothing else."""

from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.cli.household import confirm, unlocked_household
from memeveil.service.errors import Refused


def main(arguments: Namespace) -> int:
    tokens = unlocked_household().tokens
    if arguments.revoke:
        tokens.revoke(arguments.name)
        return 0
    try:
        print(tokens.create(arguments.name, replace=arguments.replace))
    except Refused as error:
        if error.code != "in_use":
            raise
        if not confirm(f"{error} Replace it?"):
            raise CommandError(f"{error} To replace it, add --replace.") from error
        print(tokens.create(arguments.name, replace=True))
    return 0
