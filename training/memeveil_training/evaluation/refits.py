"""The tables that need the head fitted again: without a source, or without a modality."""

from dataclasses import replace

import msgspec
import numpy as np

from memeveil.models.pack import Pack
from memeveil_training.data.example import CATEGORIES, stable_share
from memeveil_training.evaluation.sections import OWN_CATEGORY, Scored, Section
from memeveil_training.figures import auroc, share
from memeveil_training.head.fit import Aids, calibrated_head, fit_head, logits_of
from memeveil_training.head.model import Sight
from memeveil_training.table import Table

MODALITIES = {"Picture alone": Sight(words=False), "Caption alone": Sight(picture=False)}


def reporting_half(table: Table) -> np.ndarray:
    """Half of a left-out source, its test split included. Models are chosen on the other half only."""
    tested = np.isin(table.groups, table.groups[table.where(split="test")])
    # By a member's name, not the group's number, which changes with the rest of the corpus.
    names = {group: entry.path.name for group, entry in zip(table.groups, table.examples, strict=True)}
    rest = np.array([stable_share(f"half {names[group]}") >= 0.6 for group in table.groups])
    reported: np.ndarray = tested | rest
    return reported


def left_out(table: Table, aids: Aids, pack: Pack) -> tuple[Section, dict[str, Scored]]:
    rows: list[list[object]] = []
    scored = {}
    for source, category in OWN_CATEGORY.items():
        own = table.where(source=source)
        head, points = calibrated_head(table[~np.isin(table.groups, table.groups[own])], aids)
        manifest = msgspec.structs.replace(
            pack.manifest, operating_points=points, categories=list(CATEGORIES)
        )
        half = table[own & reporting_half(table)]
        part = scored[source] = Scored(
            half, logits_of(head, half).sigmoid().numpy(), replace(pack, manifest=manifest)
        )
        labels, flagged = half.labels(category), part.flagged()
        scores = part.ranking_for(category)
        rows.append(
            [
                source,
                len(half),
                auroc(labels, scores),
                share(flagged[labels == 1]),
                share(flagged[labels == 0]),
            ]
        )
    method = (
        "The head and its thresholds are made again without the source, and scored on the half of it "
        "that chose nothing. AUROC is of the source's own category; for harm-c, whose category no other "
        "source teaches, it is of the highest of the other scores."
    )
    columns = ["Left out", "Memes", "AUROC", "Caught, balanced", "Others flagged, balanced"]
    return Section("Sources that training never saw", method, columns, rows), scored


def modalities(table: Table, aids: Aids, fused: Scored) -> Section:
    training, test = table[table.where(split="train")], fused.table
    scores = {
        name: logits_of(fit_head(training, aids, sight), test).numpy() for name, sight in MODALITIES.items()
    }
    scores["Fused"] = np.stack([fused.of(category) for category in CATEGORIES], axis=1)
    rows: list[list[object]] = []
    for name, matrix in scores.items():
        figures = [
            auroc(test.labels(category)[own], matrix[own, CATEGORIES.index(category)])
            for source, category in OWN_CATEGORY.items()
            for own in [test.where(source=source)]
        ]
        rows.append([name, *figures, f"{np.mean([figure.value for figure in figures]):.3f}"])
    method = (
        "AUROC on test splits. The picture tower reads large captions by itself, so it is not blind to words."
    )
    return Section("Picture, caption and both", method, ["Model", *OWN_CATEGORY, "Mean"], rows)
