"""Runs a command. Each one's module is imported only then."""

import importlib
import io
import os
import sys

from memeveil.cli.arguments import build_parser
from memeveil.cli.errors import CommandError
from memeveil.desktop.remote import NotRunning
from memeveil.models.errors import ModelError
from memeveil.moderation.tables import LabelError
from memeveil.service.errors import Refused, StoreError

CANNOT_RUN = 2
INTERRUPTED = 130


def main() -> int:
    words = sys.argv[1:]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["run", *words]
    arguments = build_parser().parse_args(words)
    if arguments.home:
        os.environ["MEMEVEIL_HOME"] = arguments.home
    if arguments.command in ("run", "scan"):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads spin, and have no work here.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return int(importlib.import_module(f"memeveil.cli.{arguments.module}").main(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # As in `memeveil scan … | head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CommandError, LabelError, ModelError, StoreError, Refused, NotRunning, OSError) as error:
        print(f"memeveil: {error}", file=sys.stderr)
        return CANNOT_RUN
