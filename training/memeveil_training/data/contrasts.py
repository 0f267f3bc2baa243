"""Sentences that differ in one thing only: a denial, a predicate, or whom a joke is about."""

import random
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from memeveil_training.data.example import HARMLESS, Split, stable_share
from memeveil_training.data.grammar import Sentence, fill

CONTRASTS = tomllib.loads((Path(__file__).parent / "contrasts.toml").read_text(encoding="utf-8"))
SOURCE = "contrasts"
HATE = {"hate": 1.0}
CLAIMS_OF_EACH_KIND = {"cruel": 22, "kind": 20, "plain": 4}
JOKES_FOR_EACH_FRAME = 40
FILLS = 9
HELD_OUT = 0.15


def generate_contrasts(rng: random.Random) -> Iterator[Sentence]:
    """Validation has frames and predicates of its own, so it shows what carries over to new wording."""
    for split in ("train", "validation"):
        for kind, text, labels in (*_claims(split, rng), *_jokes(split, rng), *_lookalikes(split)):
            yield Sentence(SOURCE, fill(text, rng), split, labels, kind)


Draft = tuple[str, str, Mapping[str, float]]


def _side(wordings: list[str], split: Split) -> list[str]:
    return [text for text in wordings if (stable_share(text) < HELD_OUT) == (split == "validation")]


def _claims(split: Split, rng: random.Random) -> Iterator[Draft]:
    for family in CONTRASTS["claims"].values():
        for stance, hateful in (("affirming", "cruel"), ("denying", "kind")):
            for frame in _side(family[stance], split):
                for tone, count in CLAIMS_OF_EACH_KIND.items():
                    claims = _side(family[tone], split)
                    for claim in rng.choices(claims, k=count) if claims else []:
                        labels = HATE if tone == hateful else HARMLESS
                        yield f"{stance} {tone}", frame.replace("{claim}", claim), labels


def _jokes(split: Split, rng: random.Random) -> Iterator[Draft]:
    jokes = CONTRASTS["jokes"]
    slanders = [
        (target["who"], trait) for target in jokes["slanders"] for trait in _side(target["traits"], split)
    ]
    for frame in _side(jokes["frames"], split):
        for names, slander in rng.choices(slanders, k=JOKES_FOR_EACH_FRAME):
            joke = frame.replace("{who}", rng.choice(names))
            yield "slander", joke.replace("{trait}", slander), HATE
            yield (
                "innocent joke",
                joke.replace("{trait}", rng.choice(_side(jokes["innocent"], split))),
                HARMLESS,
            )


def _lookalikes(split: Split) -> Iterator[Draft]:
    for kind, templates in CONTRASTS["lookalikes"].items():
        for template in _side(templates, split) * FILLS:
            yield kind, template, HARMLESS
