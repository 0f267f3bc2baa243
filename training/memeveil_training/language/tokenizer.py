"""The multilingual encoder's tokenizer: cut down to the scripts that are judged, and blind to disguises."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex
from tokenizers import Tokenizer

from memeveil.models.sources import fetch
from memeveil_training.language.encoder import TOKENIZER

# Captions are lower-cased first, so no other piece can occur in the languages that are judged.
USEFUL_PIECE = regex.compile(r"[▁!-@\[-~àáâãäçèéêëìíîïñòóôõöùúûüßœ\p{Han}\p{P}€£°]+")
DISGUISED_LETTERS = {"[4@]": "a", "3": "e", "1": "i", "0": "o", "[5$]": "s", "7": "t"}
SPACED_LETTERS = r"(?<=\b[a-z])[ .-](?=[a-z][ .-][a-z]\b)|(?<=\b[a-z][ .-][a-z])[ .-](?=[a-z]\b)"


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    # For each piece, its row in the downloaded word table.
    rows: list[int]


def _replace(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _inside_a_word(sign: str) -> str:
    """Matches the 4 of "h4te", and not that of "ps4" or "4th"."""
    return (
        rf"(?<=[a-z]){sign}(?=\d?[a-z])|(?<=[a-z]\d){sign}(?=[a-z])"
        rf"|(?<=[a-z]{{3}}){sign}(?![\w:.])|(?<![\w@]){sign}(?<!@)(?=[a-z]{{3}}|[a-z]{{2}}\d[a-z]{{3}})"
    )


def with_undisguising(description: dict[str, Any]) -> dict[str, Any]:
    """Makes a tokenizer read "h a t e" and "h4te" as "hate"."""
    steps = [_replace(SPACED_LETTERS, "")]
    steps += [_replace(_inside_a_word(sign), letter) for sign, letter in DISGUISED_LETTERS.items()]
    normalizer = {"type": "Sequence", "normalizers": [*steps, description["normalizer"]]}
    return description | {"normalizer": normalizer, "padding": None, "truncation": None}


def pruned_vocabulary() -> Vocabulary:
    """Keeps a third of the 250,000 pieces, since the rest would only take memory."""
    description = with_undisguising(json.loads(fetch(TOKENIZER, Path()).read_bytes()))
    pieces = description["model"]["vocab"]
    rows = [row for row, (piece, _) in enumerate(pieces) if USEFUL_PIECE.fullmatch(piece)]
    description["model"]["vocab"] = [[pieces[row][0], round(pieces[row][1], 3)] for row in rows]
    # A caption that spells "</s>" is text like any other.
    description["added_tokens"] = []
    return Vocabulary(Tokenizer.from_str(json.dumps(description)), rows)
