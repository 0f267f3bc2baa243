"""Judges files with no daemon running, for `scan` and `tune`."""

import os
import stat
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from memeveil.cli.progress import print_progress
from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.models.pack import DEFAULT_PACK, Pack
from memeveil.moderation.labels import is_litter
from memeveil.policy.profile import DEFAULT_PROFILE
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from memeveil.service.worker_process import PackLoader
from memeveil.store.home import data_folder, models_folder
from memeveil.store.store import Store


def service_for(arguments: Namespace) -> tuple[Service, Viewer]:
    """With no --profile no stored data is read, so the same files give the same results for everyone."""
    store = Store(data_folder() if arguments.profile else None)
    pack = Pack.open(arguments.model or Path(store.setting("pack") or DEFAULT_PACK))
    worker = Worker(PackLoader(pack, models_folder(), store.setting("device") or "auto"))
    worker.watchers.append(print_progress)
    service, name = Service(pack, worker, store), arguments.profile or DEFAULT_PROFILE
    service.household.profile(name)
    # Private, so that nothing is logged, and no file's result depends on those before it.
    return service, Viewer(name, private=True)


def files_in(paths: list[Path]) -> Iterator[Path]:
    """Goes by content, not by extension. What cannot be listed is yielded too, so that it is reported."""
    for path in paths:
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError:
            yield path
            continue
        for entry in entries:
            if is_litter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from files_in([Path(entry.path)])
            else:
                yield Path(entry.path)


def read_image(path: Path) -> bytes:
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            cause = "a link to a folder, which is followed only when named" if path.is_symlink() else None
            raise Unjudgeable("unreadable", cause or "the folder cannot be listed")
        if not stat.S_ISREG(mode):
            raise Unjudgeable("unreadable", "not a regular file")
        with path.open("rb") as file:
            return file.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise Unjudgeable("unreadable", str(error.strerror).lower()) from error
