"""Shows a first run's progress on stderr, so that stdout holds only results."""

import sys

from memeveil.service.worker import Status


def print_progress(status: Status) -> None:
    if status.state == "broken" or not status.detail or not sys.stderr:
        return
    if status.progress is None:
        print(status.detail, file=sys.stderr)
    elif sys.stderr.isatty():
        print(f"\r{status.detail}", end="\n" if status.progress == 1 else "", file=sys.stderr, flush=True)
