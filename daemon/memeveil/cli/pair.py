"""`memeveil pair`: a one-time code for a browser."""

import sys
from argparse import Namespace

from memeveil.cli.errors import CommandError
from memeveil.server.pairing import new_code
from memeveil.store.home import data_folder
from memeveil.store.store import Store


def main(_arguments: Namespace) -> int:
    print(code_for_this_account())
    print("Paste this code into the extension's popup. It works once, within 24 hours.", file=sys.stderr)
    return 0


def code_for_this_account() -> str:
    store = Store(data_folder())
    port = store.port()
    if port is None:
        raise CommandError(
            "The filter has not run yet, so it has no port. Start it with `memeveil run` first."
        )
    return new_code(store, port)
