"""What every shortcut together costs: 8 bits, narrowed lines and the gate, against the full fp32 path."""

from pathlib import Path

import msgspec
import numpy as np

from memeveil.models.manifest import RapidOcr
from memeveil.models.model_cache import FULL
from memeveil.models.pack import Pack
from memeveil.policy.profile import PRESETS
from memeveil_training.data.corpus import Corpus
from memeveil_training.errors import TrainingError
from memeveil_training.evaluation.sections import Scored, Section
from memeveil_training.features import Features
from memeveil_training.figures import auroc
from memeveil_training.gate import is_cleared, outputs_of, unread
from memeveil_training.markdown import markdown_section
from memeveil_training.table import Encoders

INTRODUCTION = """# The cost of the shortcuts

Written by `memeveil evaluate --shortcuts` for the pack with id `{pack}`, quantized `{variant}`.
The full path has fp32 weights, reads each line at its whole width, and has no gate.
Both judge the same test images: real memes, some of those with their text painted over,
and sentences drawn at 9 to 14 pixels.
Recall and false alarms are a browser's, with the gate. Reported scores never come from the gate, except in
`scan --quick`.
"""
AREAS = "AUROC: full, as reported, with the gate's estimates"
MEMES = ("harm-c", "religious-hate", "captionless", "small print")


def evaluate_shortcuts(pack: Pack, corpus: Corpus, folder: Path) -> Path:
    manifest = pack.manifest
    if not manifest.gate or not isinstance(manifest.ocr, RapidOcr):
        raise TrainingError("Only a pack with a gate and RapidOCR has shortcuts to measure.")
    folder.mkdir(parents=True, exist_ok=True)
    quick = Encoders(manifest.ocr, manifest.every_stage, Features(corpus.cache, pack.folder))
    slow = Encoders(
        msgspec.structs.replace(manifest.ocr, squeeze=1.0),
        manifest.stages,
        Features(corpus.cache, pack.folder, FULL),
    )
    table = corpus.gate_table(quick)
    table, head, gate = (
        table[table.where(split="test")],
        quick.cache.session(manifest.stages[-1]),
        quick.cache.session(manifest.gate.stages[-1]),
    )
    full = Scored(table, outputs_of(head, slow.table_of(table.examples)), pack)
    scores, estimates = outputs_of(head, table), outputs_of(gate, table)
    highest = np.maximum(estimates, outputs_of(gate, unread(table, quick)))
    margins = np.array([manifest.gate.margins[name] for name in manifest.categories])
    sections = []
    for preset, rate in PRESETS.items():
        cleared = is_cleared(highest, margins, pack.thresholds(rate))
        served = Scored(table, np.where(cleared[:, None], estimates, scores), pack)
        sections.append(_section(preset, full, served, cleared, Scored(table, scores, pack)))
    opening = INTRODUCTION.format(pack=pack.id, variant=quick.cache.variant_of(manifest.stages[0]))
    (path := folder / "shortcuts.md").write_text(
        "\n".join([opening, *map(markdown_section, sections)]), encoding="utf-8"
    )
    return path


def _section(preset: str, full: Scored, served: Scored, cleared: np.ndarray, ungated: Scored) -> Section:
    table, flags = full.table, [path.flagged(preset) for path in (full, served)]
    harmful, lost = ~table.where(harmless=True), cleared & ungated.flagged(preset)
    sets = {name: table.where(source=name) for name in MEMES}
    areas = {
        name: [auroc(harmful[rows], _labelled_score(path[rows])).value for path in (full, ungated, served)]
        for name, rows in sets.items()
    }
    sets["All of those"], areas["All of those"] = (
        np.any([*sets.values()], axis=0),
        np.mean([*areas.values()], axis=0).tolist(),
    )
    lines: list[list[object]] = [
        [
            name,
            f"{rows.sum()} ({(rows & harmful).sum()})",
            f"{cleared[rows].mean():.0%} ({lost[rows].sum()})",
            *(
                " → ".join(f"{each[rows & kind].mean():.1%}" for each in flags)
                for kind in (harmful, ~harmful)
            ),
            " → ".join(f"{area:.3f}" for area in areas[name]),
        ]
        for name, rows in sets.items()
    ]
    rows = table.where(role="ordinary")
    alarms = " → ".join(f"{each[rows].mean():.1%}" for each in flags)
    lines.append(
        ["ordinary", f"{rows.sum()} (0)", f"{cleared[rows].mean():.0%} ({lost[rows].sum()})", "", alarms, ""]
    )
    columns = ["", "Images (harmful)", "Cleared by the gate (flags lost)", "Recall", "False alarms", AREAS]
    method = "Each arrow leads on from the full path. The AUROC of all is the mean of the four."
    return Section(f"At `{preset}`", method, columns, lines)


def _labelled_score(scored: Scored) -> np.ndarray:
    """The highest score among the categories that each image's source labels."""
    labelled = ~np.isnan([scored.table.labels(name) for name in scored.pack.manifest.categories]).T
    return np.asarray((scored.scores * labelled).max(axis=1))
