"""Scores and thresholds to an action."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Label = Literal["fine", "harmful"]
MARKED = "marked"
# A topic's category is this, then its words.
TOPIC = "topic:"


@dataclass(frozen=True)
class Decision:
    # From 0 to 1, where 0.5 is the threshold: it ranks images as the thresholds would flag them.
    score: float
    # Why it is blurred, or None if it is shown.
    category: str | None

    @property
    def flagged(self) -> bool:
        return self.category is not None


def against_threshold(score: float, threshold: float) -> float:
    """Shifts the odds so that the threshold lands on 0.5, which makes categories comparable."""
    above, below = score * (1 - threshold), (1 - score) * threshold
    return above / (above + below)


def decide(
    scores: Mapping[str, float], thresholds: Mapping[str, float], correction: Label | None = None
) -> Decision:
    if correction:
        return Decision(1.0, MARKED) if correction == "harmful" else Decision(0.0, None)
    shifted = {category: against_threshold(scores[category], limit) for category, limit in thresholds.items()}
    leading = max(shifted, key=shifted.__getitem__)
    return Decision(shifted[leading], leading if shifted[leading] >= 0.5 else None)
