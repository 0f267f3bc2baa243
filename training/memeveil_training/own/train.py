"""Holds some examples out, fits on the rest, calibrates, and compares the result with the default pack."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from memeveil.judge.evidence import Evidence
from memeveil.models.pack import Pack
from memeveil.moderation.labels import FINE, LEAST_TO_TRAIN
from memeveil.moderation.tables import LabelError
from memeveil.policy.decide import decide
from memeveil.policy.profile import PRESETS
from memeveil_training.calibration import points_from_labels
from memeveil_training.data.reposts import repost_groups
from memeveil_training.figures import auroc
from memeveil_training.own.export import export_pack
from memeveil_training.own.probe import Folds, features_of, fit_probe

FOLDS = 4


def train(base: Pack, evidence: list[Evidence], names: list[str], folder: Path) -> list[str]:
    """`names` has each example's category, or FINE. Returns the lines of a report."""
    labels, features = np.array(names), np.stack([features_of(entry) for entry in evidence])
    pictures = np.stack([entry.embeddings["picture"][0] for entry in evidence]).astype(np.float32)
    groups = repost_groups([entry.caption for entry in evidence], pictures, by_picture=False)
    categories = sorted(set(names) - {FINE})
    for name in [FINE, *categories]:
        if (distinct := len(set(groups[labels == name]))) < LEAST_TO_TRAIN:
            raise LabelError(
                f"It takes {LEAST_TO_TRAIN} images of each label. Without reposts, {name} has {distinct}."
            )
    seen, held_out = _folds(labels, groups)[0]
    targets = labels[seen, None] == np.array(categories)
    probe, unseen_scores = fit_probe(features[seen], targets, _folds(labels[seen], groups[seen]))
    points = points_from_labels(unseen_scores, targets, categories)
    pack = export_pack(base, probe, categories, points, folder)

    own_scores = [
        dict(zip(categories, row, strict=True)) for row in probe.scores(features[held_out]).tolist()
    ]
    harmful = labels[held_out] != FINE
    return [
        f"Trained on {len(seen)} images. Held out: {harmful.sum()} to block and {(~harmful).sum()} fine.",
        *_outcomes("This pack", pack, own_scores, harmful),
        *_outcomes("The default pack", base, [evidence[row].scores.categories for row in held_out], harmful),
        f"It blocks only {', '.join(categories)}, as your examples show it. Its false alarms on other "
        "kinds of image are unmeasured, so for browsing add everyday pictures to the fine ones.",
    ]


def _folds(labels: np.ndarray, groups: np.ndarray) -> Folds:
    return list(StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels, groups))


def _outcomes(title: str, pack: Pack, scores: list[dict[str, float]], harmful: np.ndarray) -> list[str]:
    decisions = {
        name: [decide(row, pack.thresholds(rate), {}) for row in scores] for name, rate in PRESETS.items()
    }
    lines = [f"{title}: AUROC {auroc(harmful, np.array([each.score for each in decisions['balanced']]))}"]
    for name, decided in decisions.items():
        flagged = np.array([each.flagged for each in decided])
        caught, wronged = flagged[harmful].mean(), flagged[~harmful].mean()
        lines.append(f"  {name}: catches {caught:.0%}, flags {wronged:.0%} of the fine")
    return lines
