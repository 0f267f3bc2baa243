"""`memeveil token`: a token with which a bot may have images judged, and do nothing else."""

from argparse import Namespace

from memeveil.cli.household import unlocked_household


def main(arguments: Namespace) -> int:
    tokens = unlocked_household().tokens
    if arguments.revoke:
        tokens.revoke(arguments.name)
    else:
        print(tokens.create(arguments.name))
    return 0
