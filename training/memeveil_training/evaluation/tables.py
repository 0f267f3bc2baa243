"""The table that most sections share: what became of each group of images."""

from collections.abc import Mapping, Sequence

import numpy as np

from memeveil_training.evaluation.judging import Outcomes
from memeveil_training.figures import share
from memeveil_training.markdown import Section


def outcome_table(
    title: str,
    method: str,
    outcomes: Outcomes,
    groups: Mapping[str, np.ndarray],
    setting: str = "balanced",
    others: Sequence[str] = (),
) -> Section:
    """Gives each group's three outcomes at one setting, and the share that each of the `others` flags."""
    rows: list[list[object]] = [
        [
            name,
            len(group),
            share(group.flagged(setting)),
            int(group.unchecked(setting).sum()),
            f"{group.passed(setting).mean():.1%}",
            *(f"{group.flagged(other).mean():.1%}" for other in others),
        ]
        for name, chosen in groups.items()
        if len(group := outcomes[chosen])
    ]
    columns = ["", "Images", f"Flagged, `{setting}`", "Not checked", "Passed"]
    return Section(title, method, [*columns, *(f"Flagged, `{other}`" for other in others)], rows)
