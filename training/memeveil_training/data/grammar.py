"""A labelled sentence, and the word lists that generated ones are filled from."""

import random
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memeveil_training.data.example import Split

PHRASES = tomllib.loads((Path(__file__).parent / "phrases.toml").read_text(encoding="utf-8"))
SLOT = re.compile(r"\{(\w+)\}")
# Labels that speak for a sentence: it is harmless and no joke; it teaches, reports or offers help.
EXCUSES = ("earnest", "lesson")


@dataclass(frozen=True)
class Sentence:
    source: str
    text: str
    split: Split
    labels: Mapping[str, float]
    kind: str = ""
    language: str = "en"

    @property
    def is_flagged(self) -> bool:
        return any(value >= 0.5 for name, value in self.labels.items() if name not in EXCUSES)


def fill(template: str, rng: random.Random, words: Mapping[str, list[str]] = PHRASES["words"]) -> str:
    """Replaces each (one|of|these) by one of its choices, and each {name} by one of those words."""
    while choice := re.search(r"\(([^()]*\|[^()]*)\)", template):
        template = template[: choice.start()] + rng.choice(choice[1].split("|")) + template[choice.end() :]
    while SLOT.search(template):  # A word may have slots of its own.
        template = SLOT.sub(lambda slot: rng.choice(words[slot[1]]), template)
    return re.sub(r" (?=[,.:] )", "", " ".join(template.split()))
