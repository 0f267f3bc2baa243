"""`memeveil scan`: judges files and folders, one at a time, with no daemon running."""

import asyncio
import os
import stat
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import msgspec

from memeveil.cli.errors import CommandError
from memeveil.cli.progress import print_progress
from memeveil.cli.scan_output import JsonLines, Output, Table
from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.models.pack import Pack
from memeveil.policy.profile import PRESETS, Profile, tidy_topics
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from memeveil.service.worker_process import PackLoader
from memeveil.store.home import data_folder, models_folder
from memeveil.store.store import DEFAULT_PROFILE, Store

# What file managers leave in folders of pictures, beside hidden files.
LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def main(arguments: Namespace) -> int:
    pack = Pack.open(arguments.model)
    worker = Worker(PackLoader(pack, models_folder()))
    worker.watchers.append(print_progress)
    # With no --profile, the same files give the same results for everyone, in any order.
    store = Store(data_folder() if arguments.profile else None)
    service = Service(pack, worker, store, spread_blocks=False)
    name = arguments.profile or DEFAULT_PROFILE
    if name not in service.profiles:
        raise CommandError(
            f"There is no profile named {name}. The profiles are: {', '.join(service.profiles)}."
        )
    service.profiles[name] = _for_this_scan(service.profiles[name], arguments)
    output = JsonLines() if arguments.json else Table()
    asyncio.run(_scan(service, Viewer(name), arguments, output))
    return 1 if output.errors else 0


def _for_this_scan(profile: Profile, arguments: Namespace) -> Profile:
    try:
        topics = tidy_topics([*profile.topics, *arguments.topic])
    except ValueError as error:
        raise CommandError(f"--topic: {error}.") from error
    rate = PRESETS.get(arguments.preset, profile.false_alarm_rate)
    return msgspec.structs.replace(profile, false_alarm_rate=rate, topics=topics)


async def _scan(service: Service, viewer: Viewer, arguments: Namespace, output: Output) -> None:
    try:
        await service.start()
        with output.progress(count=lambda: sum(1 for _ in files_in(arguments.paths))):
            for path in files_in(arguments.paths):
                try:
                    if arguments.explain:
                        output.verdict(path, *await service.explain([_read(path)], viewer, Ticket()))
                    else:
                        output.verdict(path, await service.judge([_read(path)], viewer, Ticket()))
                except Unjudgeable as error:
                    output.error(path, error.message)
    finally:
        service.close()


def files_in(paths: list[Path]) -> Iterator[Path]:
    """Goes by content, not by extension. What cannot be listed is yielded too, so that it is reported."""
    for path in paths:
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError:
            yield path
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in LITTER:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from files_in([Path(entry.path)])
            else:
                yield Path(entry.path)


def _read(path: Path) -> bytes:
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
