"""Writes the report: Markdown, with one figure of plots."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from memeveil_training.evaluation.sections import OWN_CATEGORY, Scored
from memeveil_training.markdown import Section, markdown_section

INTRODUCTION = """# Evaluation

Written by `memeveil evaluate` for the pack with id `{pack}`. Images go through the daemon's own decoding,
OCR, quantized stages and policy; only MultiBully, which is too small to read, uses its supplied text.
Brackets hold 95% bootstrap intervals. Where nothing was flagged the interval is empty, so go by the count.

![ROC curves and calibration](plots.png)
"""


def write_report(sections: list[Section], test: Scored, unseen: dict[str, Scored], folder: Path) -> Path:
    _plots(test, unseen).savefig(folder / "plots.png", dpi=80)
    parts = [INTRODUCTION.format(pack=test.pack.id), *map(markdown_section, sections)]
    (path := folder / "report.md").write_text("\n".join(parts), encoding="utf-8")
    return path


def _plots(test: Scored, unseen: dict[str, Scored]) -> Figure:
    figure = Figure(figsize=(13, 4.3), layout="constrained")
    seen_axes, unseen_axes, calibration_axes = figure.subplots(1, 3)
    for source, category in OWN_CATEGORY.items():
        part = test[test.table.where(source=source)]
        labels = part.table.labels(category)
        seen_axes.plot(*roc_curve(labels, part.of(category))[:2], label=source)
        observed, predicted = calibration_curve(labels, part.of(category), n_bins=6, strategy="quantile")
        calibration_axes.plot(predicted, observed, marker="o", label=source)
        half = unseen[source]
        unseen_axes.plot(
            *roc_curve(half.table.labels(category), half.ranking_for(category))[:2], label=source
        )
    for axes, title, across, up in (
        (seen_axes, "Test splits", "Harmless memes flagged", "Harmful memes caught"),
        (unseen_axes, "Left out of training", "Harmless memes flagged", "Harmful memes caught"),
        (calibration_axes, "Calibration", "Score", "Share that is harmful"),
    ):
        axes.plot([0, 1], [0, 1], color="lightgrey", zorder=0)
        axes.set(title=title, xlabel=across, ylabel=up, xlim=(0, 1), ylim=(0, 1))
        axes.legend(frameon=False, loc="lower right")
    return figure
