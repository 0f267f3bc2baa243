"""`memeveil train`: makes a pack from a folder of labelled memes."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from memeveil.cli.batch import judge_all, labels_in, service_for
from memeveil.cli.errors import CommandError, needing_extra
from memeveil.models.errors import ModelError
from memeveil.models.pack import Pack
from memeveil.moderation.labels import categories_to_train


def main(arguments: Namespace) -> int:
    labels = categories_to_train(labels_in(arguments.folder))
    _require_empty_or_trained(arguments.out)
    with needing_extra("train"):
        from memeveil_training.own.train import train
    arguments.out.mkdir(parents=True, exist_ok=True)
    service, viewer = service_for(None, None, thorough=True)
    judged = judge_all(service, replace(viewer, learning=True), arguments.folder, list(labels))
    report = train(
        service.pack,
        [each.evidence for each in judged.values()],
        [labels[name] for name in judged],
        arguments.out,
    )
    print(*report, sep="\n")
    print(
        f"Wrote {arguments.out}. Try it with `memeveil scan --model`, or choose it in the settings.",
        file=sys.stderr,
    )
    return 1 if len(judged) < len(labels) else 0


def _require_empty_or_trained(folder: Path) -> None:
    try:
        is_ours = Pack.open(folder).manifest.stages[-1].name == "own"
    except ModelError:
        is_ours = not folder.exists() or not any(folder.iterdir())
    if not is_ours:
        raise CommandError(f"{folder} holds other files. Choose a new or empty folder for --out.")
