"""`memeveil fit` and `memeveil results`: the published systems, from their recipes."""

from argparse import Namespace
from typing import get_args

from rich.console import Console
from rich.table import Table

from memeveil.cli.errors import CommandError, needing_extra
from memeveil.home import cache_folder
from memeveil.judge.errors import Unjudgeable
from memeveil_training.errors import TrainingError


def main(arguments: Namespace) -> int:
    try:
        with needing_extra("systems"):
            _fit(arguments) if arguments.command == "fit" else _results(arguments)
    except (TrainingError, Unjudgeable) as error:
        raise CommandError(str(error)) from error
    return 0


def _fit(arguments: Namespace) -> None:
    from memeveil_training.systems.recipe import Metric, change_of, load_recipe

    recipe = load_recipe(arguments.recipe, *map(change_of, arguments.set))
    from memeveil_training.systems.dataset import load_dataset
    from memeveil_training.systems.record import Record
    from memeveil_training.systems.run import claim, run

    if not claim(recipe, arguments.out):
        cache = cache_folder() / "training"
        run(recipe, load_dataset(recipe, arguments.data, cache), cache, arguments.out, with_pack=True)
    record, names = Record.load(arguments.out), get_args(Metric)
    table = Table("test split", *names, box=None, pad_edge=False)
    for question, metrics in record.test.items():
        table.add_row(question, *(f"{getattr(metrics, name):.3f}" for name in names))
    Console(width=100).print(table)
    print("Memes:", *(f"{count} {split}," for split, count in record.memes.items()), end=" left out: ")
    print(", ".join(f"{count} ({why})" for why, count in record.left_out.items()))
    print(f"Wrote {arguments.out}. Try `memeveil scan --model {arguments.out / 'pack'}`.")


def _results(arguments: Namespace) -> None:
    from memeveil_training.results import write_results

    write_results(arguments.corpus, cache_folder() / "training", arguments.out)
    print(f"Wrote {arguments.out}")
