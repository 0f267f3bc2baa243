"""A labelled sentence, and the word lists that generated ones are filled from."""

import random
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memeveil_training.data.example import Split

PHRASES = tomllib.loads((Path(__file__).parent / "phrases.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Sentence:
    source: str
    text: str
    split: Split
    labels: Mapping[str, float]
    kind: str = ""
    language: str = "en"


def fill(template: str, rng: random.Random) -> str:
    return re.sub(r"\{(\w+)\}", lambda slot: rng.choice(PHRASES["words"][slot[1]]), template)
