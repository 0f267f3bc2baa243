import sys

from memeveil.service.worker import Status


def print_progress(status: Status) -> None:
    """Goes to stderr, as the download's own bar does, so that stdout holds only results."""
    if status.state != "broken" and status.detail and status.progress is None:
        print(status.detail, file=sys.stderr)
