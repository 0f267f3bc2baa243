"""Turns a text into windows of token ids, as a `tokenizers` file says."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from tokenizers import Tokenizer, models

from memeveil.models.manifest import Tokens

# Gives every window of the text.
Tokenize = Callable[[str], list[list[int]]]


def load_tokenizer(spec: Tokens, file: Path) -> Tokenize:
    description = msgspec.json.decode(file.read_bytes())
    model = description["model"]
    if model.get("type") == "Unigram" and not description["added_tokens"] and not model.get("byte_fallback"):
        return _LeanUnigram(spec, description)
    tokenizer = _windowed(Tokenizer.from_file(str(file)), spec)
    return lambda text: [window.ids for window in _windows(tokenizer, text)]


class _LeanUnigram:
    """Gives the same ids from a tenth of the memory, by showing the library only the pieces in each text.

    Its own trie of a multilingual vocabulary takes 80 MB.
    """

    def __init__(self, spec: Tokens, description: dict[str, Any]) -> None:
        model, self._spec = description["model"], spec
        self._pieces, self._scores = map(np.array, zip(*model["vocab"], strict=True))
        self._order, self._longest = self._pieces.argsort(), int(np.char.str_len(self._pieces).max())
        # An unknown letter is scored from the lowest piece.
        self._always = [model["unk_id"], int(self._scores.argmin())]
        description["model"] = {"type": "Unigram", "unk_id": 0, "vocab": [model["vocab"][model["unk_id"]]]}
        self._steps = Tokenizer.from_str(msgspec.json.encode(description).decode())

    def __call__(self, text: str) -> list[list[int]]:
        steps = self._steps
        normal = steps.normalizer.normalize_str(text) if steps.normalizer else text
        words = dict(steps.pre_tokenizer.pre_tokenize_str(normal)) if steps.pre_tokenizer else [normal]
        parts = {
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(len(word), start + self._longest) + 1)
        }
        real = [*dict.fromkeys([*self._always, *self._ids_of(np.array([*parts], self._pieces.dtype))])]
        vocabulary = [*zip(self._pieces[real].tolist(), self._scores[real].tolist(), strict=True)]
        tokenizer = Tokenizer(models.Unigram(vocabulary, 0, False))
        for step in ("normalizer", "pre_tokenizer", "post_processor"):
            setattr(tokenizer, step, getattr(steps, step))
        return [
            [
                at if is_special else real[at]
                for at, is_special in zip(each.ids, each.special_tokens_mask, strict=True)
            ]
            for each in _windows(_windowed(tokenizer, self._spec), text)
        ]

    def _ids_of(self, parts: np.ndarray) -> list[int]:
        nearest = self._order.take(self._pieces.searchsorted(parts, sorter=self._order), mode="clip")
        return list(nearest[self._pieces[nearest] == parts].tolist())


def _windowed(tokenizer: Tokenizer, spec: Tokens) -> Tokenizer:
    tokenizer.enable_truncation(spec.length, stride=spec.overlap or 0)
    if spec.pad_id is None:
        tokenizer.no_padding()
    else:
        tokenizer.enable_padding(length=spec.length, pad_id=spec.pad_id)
    return tokenizer


def _windows(tokenizer: Tokenizer, text: str) -> list[Any]:
    first = tokenizer.encode(text)
    return [first, *first.overflowing]
