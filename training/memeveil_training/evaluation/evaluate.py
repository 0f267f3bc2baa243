"""Runs every measurement on one pack."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from memeveil.models.pack import Pack
from memeveil.models.quantize import VARIANTS
from memeveil_training.data.corpus import Corpus
from memeveil_training.data.example import CATEGORIES
from memeveil_training.errors import TrainingError
from memeveil_training.evaluation import refits, sections
from memeveil_training.evaluation.changes import CHANGES, changed
from memeveil_training.evaluation.report import write_report
from memeveil_training.evaluation.sections import Scored
from memeveil_training.features import Features
from memeveil_training.gate import outputs_of
from memeveil_training.head.fit import Aids
from memeveil_training.table import Encoders, Table
from memeveil_training.topics import ready_made_matches

CHANGED_MEMES = 160
STAGES = ["picture", "caption", "language", "head"]


def evaluate(pack: Pack, corpus: Corpus, folder: Path) -> Path:
    manifest = pack.manifest
    names = [stage.name for stage in manifest.stages if stage.name != "tone"]
    if names != STAGES or not set(CATEGORIES) <= set(manifest.categories):
        raise TrainingError(
            f"Only a pack with the stages {STAGES} and the categories {CATEGORIES} can be evaluated."
        )
    folder.mkdir(parents=True, exist_ok=True)
    encoders = Encoders(manifest.ocr, manifest.stages, Features(corpus.cache, pack.folder))
    head = encoders.cache.session(manifest.stages[-1])

    def score(table: Table) -> Scored:
        return Scored(table, outputs_of(head, table), pack)

    table = corpus.table(encoders)
    test = score(table[table.where(split="test")])
    readable = np.flatnonzero(test.table.where(role="meme", too_small_to_read=False))
    originals = test[np.random.default_rng(0).permutation(readable)[:CHANGED_MEMES]]
    copies = {
        name: score(
            encoders.table_of(
                [changed(entry, name, corpus.cache / "changed") for entry in originals.table.examples]
            )
        )
        for name in CHANGES
    }
    used = encoders.cache.variant_of(manifest.stages[0])
    other = next(variant for variant in VARIANTS if variant != used)
    requantized = replace(encoders, cache=Features(corpus.cache, pack.folder, other))
    copies[f"Quantized `{other}`, not `{used}`"] = score(requantized.table_of(originals.table.examples))
    aids = Aids.of(corpus.sentences, encoders)
    left_out, unseen = refits.left_out(table, aids, pack)
    report = [
        sections.each_source(test),
        left_out,
        sections.false_alarms(test),
        *(
            [
                sections.ready_made_topics(
                    test.table, ready_made_matches(test.table, encoders, manifest.topics)
                )
            ]
            if manifest.topics
            else []
        ),
        refits.modalities(table, aids, test),
        sections.stability(originals, copies),
        sections.calibration(test),
        *sections.hatecheck(score(corpus.hatecheck(encoders))),
    ]
    return write_report(report, test, unseen, folder)
