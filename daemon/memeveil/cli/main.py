"""Parses the command line. Each command's module is imported only when it runs."""

import argparse
import importlib
import io
import os
import sys
from importlib import metadata
from pathlib import Path

from memeveil.cli.errors import CommandError
from memeveil.models.errors import ModelError
from memeveil.models.pack import DEFAULT_PACK
from memeveil.policy.profile import PRESETS
from memeveil.store.database import StoreError

CANNOT_RUN = 2
INTERRUPTED = 130


def port(text: str) -> int:
    if not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memeveil",
        description="Blurs harmful memes in the browser. With no command, it runs the filter.",
    )
    parser.add_argument("--version", action="version", version=f"memeveil {metadata.version('memeveil')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    with_pack = argparse.ArgumentParser(add_help=False)
    with_pack.add_argument("--model", type=Path, default=DEFAULT_PACK, metavar="PACK", help="a pack's folder")

    run = commands.add_parser("run", parents=[with_pack], help="start the filter")
    run.add_argument("--port", type=port, help="listen here, now and from now on")
    run.add_argument("--no-tray", action="store_true", help="show no tray icon (this version has none)")

    scan = commands.add_parser("scan", parents=[with_pack], help="judge files and folders")
    scan.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    scan.add_argument("--json", action="store_true", help="print one JSON object for each file")
    scan.add_argument("--preset", type=str.lower, choices=PRESETS, help="default: balanced, or the profile's")
    scan.add_argument("--profile", metavar="NAME", help="use this profile's settings and corrections")
    scan.add_argument(
        "--topic", action="append", default=[], metavar="TEXT", help="also flag this; repeatable"
    )
    scan.add_argument("--explain", action="store_true", help="find the words and regions behind each flag")

    extension = commands.add_parser("extension", help="write the browser extension")
    extension.add_argument("--browser", type=str.lower, choices=["chromium", "firefox"], default="chromium")
    extension.add_argument("--out", type=Path, required=True, metavar="DIR")
    extension.add_argument("--zip", action="store_true", help="write a store package, with no pairing code")

    commands.add_parser("pair", help="print a one-time code to type into the extension")
    commands.add_parser("doctor", parents=[with_pack], help="say what works, and how to fix the rest")

    evaluate = commands.add_parser(
        "evaluate", parents=[with_pack], help="score a pack on the corpus (extra: train)"
    )
    evaluate.add_argument("--corpus", type=Path, required=True, metavar="DIR", help="see docs/training.md")
    evaluate.add_argument(
        "--out", type=Path, default=Path("evaluation"), metavar="DIR", help="for the report"
    )
    return parser


def main() -> int:
    words = sys.argv[1:]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["run", *words]
    arguments = build_parser().parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return int(importlib.import_module(f"memeveil.cli.{arguments.command}").main(arguments))
    except (CommandError, ModelError, StoreError) as error:
        print(f"memeveil: {error}", file=sys.stderr)
        return CANNOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # As in `memeveil scan … | head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
