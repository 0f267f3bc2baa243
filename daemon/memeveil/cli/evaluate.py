"""`memeveil evaluate`: scores a pack on the corpus."""

from argparse import Namespace

from memeveil.cli.errors import CommandError, needing_extra
from memeveil.home import cache_folder
from memeveil.models.pack import DEFAULT_PACK, Pack


def main(arguments: Namespace) -> int:
    pack = Pack.open(arguments.model or DEFAULT_PACK)
    with needing_extra("train"):
        from memeveil_training.data.corpus import Corpus
        from memeveil_training.errors import TrainingError
        from memeveil_training.evaluation.evaluate import evaluate
        from memeveil_training.evaluation.shortcuts import evaluate_shortcuts
    measure = evaluate_shortcuts if arguments.shortcuts else evaluate
    try:
        print(f"Wrote {measure(pack, Corpus(arguments.corpus, cache_folder() / 'training'), arguments.out)}")
    except TrainingError as error:
        raise CommandError(str(error)) from error
    return 0
