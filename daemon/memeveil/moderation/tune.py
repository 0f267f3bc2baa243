"""Proposes a strictness for each category, from a moderator's own labelled examples."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from memeveil.models.pack import Pack
from memeveil.moderation.labels import require_enough
from memeveil.policy.profile import OFF, PRESETS, Profile

# The share of the fine examples that may be flagged.
Budget = Annotated[float, Meta(ge=0, le=1)]
Rates = dict[str, float]


class Example(Struct):
    harmful: bool
    scores: dict[str, float]


@dataclass(frozen=True)
class Outcome:
    rates: Rates
    missed: int
    false_alarms: int


@dataclass(frozen=True)
class Proposal:
    harmful: int
    fine: int
    budget: float
    # From the fewest false alarms to the fewest misses.
    path: list[Outcome]
    now: Outcome
    presets: dict[str, Outcome]
    best: Outcome
    thresholds: dict[str, float]

    @property
    def rates(self) -> Rates:
        return self.best.rates

    def lines(self) -> list[str]:
        named = {
            "Now": self.now,
            **{name.capitalize(): at for name, at in self.presets.items()},
            "Proposed": self.best,
        }
        lines = [
            f"{name}: misses {_share(at.missed, self.harmful)} harmful, "
            f"flags {_share(at.false_alarms, self.fine)} fine"
            for name, at in named.items()
        ]
        lines += [
            f"{name}: "
            + (f"strictness {rate:g}, which flags scores from {self.thresholds[name]:.2f}" if rate else "off")
            for name, rate in self.rates.items()
        ]
        if self.best.false_alarms > self.budget * self.fine:
            lines.append(
                f"No setting keeps within {self.budget:.0%} of false alarms. This one comes closest."
            )
        margin = 1 / math.sqrt(min(self.harmful, self.fine))
        lines.append(
            f"It was chosen on these same examples, so new images will fare worse. "
            f"With this many, a share can be {margin * 100:.0f} points out."
        )
        return lines


def propose(examples: list[Example], pack: Pack, profile: Profile, budget: float) -> Proposal:
    """Starts from the most careful setting, and takes the step that catches most for each false alarm.

    No category is switched off: that the examples lack some harm does not mean that the community does.
    """
    require_enough([entry.harmful for entry in examples])
    categories = pack.manifest.categories
    if any(not entry.scores.keys() >= set(categories) for entry in examples):
        raise ValueError("The scores are not from the pack that is in use.")
    harmful = np.array([entry.harmful for entry in examples])
    scores = {name: np.array([entry.scores[name] for entry in examples]) for name in categories}
    steps = sorted(point.false_alarm_rate for point in pack.manifest.operating_points)

    def outcome(rates: Rates) -> Outcome:
        flagged = np.zeros(len(examples), bool)
        for name, rate in rates.items():
            if rate != OFF:
                flagged |= scores[name] >= pack.thresholds(rate)[name]
        return Outcome(rates, int((harmful & ~flagged).sum()), int((~harmful & flagged).sum()))

    def walk(most_false_alarms: float) -> list[Outcome]:
        path = [outcome(dict.fromkeys(categories, steps[0]))]
        while True:
            last = path[-1]
            moves = [
                outcome(last.rates | {name: step})
                for name in categories
                for step in steps
                if step > last.rates[name]
            ]
            moves = [at for at in moves if at.missed < last.missed and at.false_alarms <= most_false_alarms]
            if not moves:
                return path
            path.append(
                max(
                    moves,
                    key=lambda at: (last.missed - at.missed) / (at.false_alarms - last.false_alarms + 0.5),
                )
            )

    fine = int((~harmful).sum())
    now = outcome({name: profile.rate_for(name) for name in categories})
    presets = {name: outcome(dict.fromkeys(categories, rate)) for name, rate in PRESETS.items()}
    # Of equals the first wins, so nothing is changed for no gain.
    found = [now, walk(budget * fine)[-1], *presets.values()]
    best = min(found, key=lambda at: (max(0, at.false_alarms - budget * fine), at.missed, at.false_alarms))
    thresholds = {name: pack.thresholds(rate)[name] for name, rate in best.rates.items()}
    return Proposal(int(harmful.sum()), fine, budget, walk(math.inf), now, presets, best, thresholds)


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})"
