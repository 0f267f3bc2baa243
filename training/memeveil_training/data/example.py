"""One labelled image."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

CATEGORIES = ("hate", "bullying", "offensive", "harmful")
HARMLESS = dict.fromkeys(CATEGORIES, 0.0)

POLITICIANS = frozenset(
    {"trump", "biden", "obama", "pelosi", "bernie", "sanders", "hillary", "clinton", "pence", "putin", "modi"}
    | {"boris", "merkel", "jinping", "trudeau", "cuomo", "kamala"}
)

Split = Literal["train", "validation", "test"]
# Real memes, images that a filter must leave alone, and sentences that the project drew onto pictures.
Role = Literal["meme", "ordinary", "drawn"]


@dataclass(frozen=True)
class Example:
    source: str
    role: Role
    path: Path
    split: Split
    # Only the categories that the source labels. The loss leaves the others out.
    labels: Mapping[str, float]
    # The caption as its publisher or its drawer gives it. The model sees it only if `too_small_to_read`.
    text: str = ""
    too_small_to_read: bool = False
    kind: str = ""
    # Whether the words, the picture or both do the harm, where the source says.
    harm_lies_in: str = ""

    @property
    def harmless(self) -> bool:
        return not any(self.labels.values())

    @property
    def names_a_politician(self) -> bool:
        return not POLITICIANS.isdisjoint(words_of(self.text))


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def stable_share(key: str) -> float:
    """A number from 0 to 1 that depends on the key alone."""
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48


def split_by(key: str, validation: float = 0.15, test: float = 0.15) -> Split:
    share = stable_share(" ".join(words_of(key)))
    return "test" if share < test else "validation" if share < test + validation else "train"
