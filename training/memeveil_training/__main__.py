"""Makes the default pack from the corpus: `python -m memeveil_training CORPUS [--out PACK]`."""

import argparse
import shutil
import sys
from pathlib import Path

import msgspec

from memeveil.home import cache_folder
from memeveil.models.errors import ModelError
from memeveil.models.manifest import FORMAT, Manifest, Stage
from memeveil.models.pack import DEFAULT_PACK, Pack
from memeveil_training.data.corpus import Corpus
from memeveil_training.data.example import CATEGORIES
from memeveil_training.errors import TrainingError
from memeveil_training.export.head import export_head
from memeveil_training.export.language import export_language
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.export.siglip import siglip_tower
from memeveil_training.export.topics import export_topics
from memeveil_training.export.tower import export_tower
from memeveil_training.features import Features
from memeveil_training.gate import export_glance, fit_gate
from memeveil_training.head.fit import Aids, calibrated_head
from memeveil_training.language.encoders import ENCODERS
from memeveil_training.language.fit import Recipe, chosen_sentences, fit_language, hate_auroc_by_source
from memeveil_training.table import Encoders
from memeveil_training.tone import export_tone, fit_guessers


def make_stages(corpus: Corpus, recipe: Recipe, folder: Path) -> list[Stage]:
    language = fit_language(recipe, corpus.sentences, corpus.cache)
    validation = hate_auroc_by_source(language, chosen_sentences(corpus.sentences, "validation"))
    print(
        "Language branch, AUROC for hate on validation:",
        {name: round(value, 3) for name, value in validation.items()},
    )
    towers = [export_tower(siglip_tower(side), folder) for side in ("picture", "caption")]
    return [*towers, export_language(language, ENCODERS[recipe.encoder], folder)]


def make_pack(corpus: Corpus, stages: list[Stage], folder: Path) -> Pack:
    encoders = Encoders(RAPID_OCR, stages, Features(corpus.cache, folder))
    table = corpus.table(encoders)
    head, points = calibrated_head(table, Aids.of(corpus.sentences, encoders))
    topics = export_topics(table, encoders, folder)
    tone_stage, tone = export_tone(fit_guessers(corpus.folder, corpus.cache, stages[-1], folder), folder)
    stages = [*stages, tone_stage, export_head(head, folder)]
    manifest = Manifest(FORMAT, "default", RAPID_OCR, stages, list(CATEGORIES), points, topics, tone)
    gate = fit_gate(Pack(folder, manifest), export_glance(folder), corpus)
    return Pack(folder, msgspec.structs.replace(manifest, gate=gate))


def main() -> None:
    parser = argparse.ArgumentParser("python -m memeveil_training", description="Makes the default pack.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, default=DEFAULT_PACK, metavar="PACK")
    parser.add_argument("--encoder", choices=ENCODERS, default=Recipe.encoder, help="of the language branch")
    parser.add_argument("--epochs", type=float, default=Recipe.epochs, help="of the language branch")
    arguments = parser.parse_args()
    # Made aside, so that a stopped run leaves the old pack whole.
    draft = cache_folder() / "training" / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        corpus = Corpus(arguments.corpus, draft.parent)
        stages = make_stages(corpus, Recipe(arguments.encoder, arguments.epochs), draft)
        make_pack(corpus, stages, draft).save()
    except (TrainingError, ModelError) as error:
        sys.exit(str(error))
    shutil.copytree(draft, arguments.out, dirs_exist_ok=True)
    print(f"Wrote {arguments.out}")


if __name__ == "__main__":
    main()
