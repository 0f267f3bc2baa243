"""`memeveil train`: makes a pack from a folder of labelled memes."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from memeveil.cli.batch import labels_in, read_image
from memeveil.cli.errors import CommandError, needing_extra
from memeveil.home import models_folder
from memeveil.models.errors import ModelError
from memeveil.models.pack import Pack
from memeveil.moderation.labels import FINE, LEAST_TO_TRAIN, categories_to_train


def main(arguments: Namespace) -> int:
    labels = categories_to_train(labels_in(arguments.folder))
    _require_empty_or_trained(arguments.out)
    with needing_extra("train"):
        from memeveil_training.errors import TrainingError
        from memeveil_training.own.train import Examples, train
    arguments.out.mkdir(parents=True, exist_ok=True)
    names, left_out = list(labels), []

    def leave_out(position: int, cause: str) -> None:
        left_out.append(position)
        print(f"Left out {str(names[position])!r}: {cause}", file=sys.stderr)

    images = [partial(read_image, arguments.folder / name) for name in names]
    examples = Examples(images, list(labels.values()), FINE, LEAST_TO_TRAIN, leave_out)
    try:
        report = train(Pack.open(), examples, models_folder(), arguments.out)
    except TrainingError as error:
        raise CommandError(str(error)) from error
    print(*report, sep="\n")
    print(
        f"Wrote {arguments.out}. Try it with `memeveil scan --model`, or choose it in the settings.",
        file=sys.stderr,
    )
    return 1 if left_out else 0


def _require_empty_or_trained(folder: Path) -> None:
    try:
        is_ours = Pack.open(folder).manifest.stages[-1].name == "own"
    except ModelError:
        is_ours = not folder.exists() or not any(folder.iterdir())
    if not is_ours:
        raise CommandError(f"{folder} holds other files. Choose a new or empty folder for --out.")
