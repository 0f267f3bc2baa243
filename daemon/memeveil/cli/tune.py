"""`memeveil tune`: proposes thresholds from a folder of labelled examples."""

import asyncio
import sys
from argparse import Namespace
from pathlib import Path, PurePosixPath

import msgspec
from rich.console import Console
from rich.progress import track

from memeveil.cli.batch import files_in, read_image, service_for
from memeveil.cli.errors import CommandError
from memeveil.cli.profile import save
from memeveil.judge.errors import Unjudgeable
from memeveil.moderation.labels import harmful_or_not, read_labels
from memeveil.moderation.tables import LabelError
from memeveil.moderation.tune import Example, propose
from memeveil.moderation.tune_plot import plot
from memeveil.policy.profile_file import to_toml
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Viewer


def main(arguments: Namespace) -> int:
    folder: Path = arguments.folder
    if not folder.is_dir():
        raise CommandError(f"{folder} is not a folder.")
    if arguments.apply and not arguments.profile:
        raise CommandError("--apply needs --profile NAME.")
    service, viewer = service_for(arguments)
    profile = service.household.profile(viewer.profile)
    names = [PurePosixPath(path.relative_to(folder).as_posix()) for path in files_in([folder])]
    try:
        labels = harmful_or_not(read_labels(names, lambda name: (folder / name).read_bytes()))
        arguments.out.mkdir(parents=True, exist_ok=True)
        examples = asyncio.run(
            _score(service, viewer, {folder / name: label for name, label in labels.items()})
        )
        proposal = propose(examples, service.pack, profile, arguments.false_alarms)
    except LabelError as error:
        raise CommandError(str(error)) from error
    tuned = msgspec.structs.replace(profile, categories=proposal.rates)
    chart, file = arguments.out / "misses-and-false-alarms.svg", arguments.out / "proposed-profile.toml"
    chart.write_text(plot(proposal), encoding="utf-8")
    file.write_text(to_toml(tuned), encoding="utf-8")
    print(*proposal.lines(), f"Wrote {chart} and {file}", sep="\n")
    if arguments.apply:
        service.household.reload()  # Judging took a while, and other settings may have changed meanwhile.
        current = service.household.profile(viewer.profile)
        save(service.household, viewer.profile, msgspec.structs.replace(current, categories=proposal.rates))
    return 1 if len(examples) < len(labels) else 0


async def _score(service: Service, viewer: Viewer, labels: dict[Path, bool]) -> list[Example]:
    examples, console = [], Console(stderr=True)
    try:
        await service.start()
        for path, harmful in track(
            labels.items(), "", console=console, transient=True, disable=not console.is_terminal
        ):
            try:
                examples.append(
                    Example(harmful, (await service.judge([read_image(path)], viewer, Ticket())).scores)
                )
            except Unjudgeable as error:
                print(f"Left out {str(path)!r}: {error}", file=sys.stderr)
    finally:
        service.close()
    return examples
