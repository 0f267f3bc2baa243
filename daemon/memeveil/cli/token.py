"""`memeveil token`: a token with which a bot may have images judged, and do nothing else."""

from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.cli.pin import unlocked_store
from memeveil.desktop.remote import tell_daemon


def main(arguments: Namespace) -> int:
    credentials = unlocked_store().credentials
    if not arguments.revoke:
        print(credentials.new_token(arguments.name))
    elif arguments.name in credentials.token_names():
        credentials.revoke_token(arguments.name)
    else:
        raise CommandError(f"There is no token named {arguments.name}.")
    tell_daemon()
    return 0
