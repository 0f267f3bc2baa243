"""Towers from any open_clip model, with its tokenizer rewritten as data that a pack can hold."""

import string
from pathlib import Path
from typing import Any

import open_clip
from open_clip.tokenizer import SimpleTokenizer, get_clean_fn
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn

from memeveil.models.manifest import Pixels, Tokens
from memeveil_training.export.graph import pack_file
from memeveil_training.export.tower import Side, Tower, hub_file

HUB = "hf-hub:"


class _Picture(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.visual = model.visual

    def forward(self, pixels: Tensor) -> Tensor:
        return nn.functional.normalize(self.visual(pixels), dim=-1)


class _Caption(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        del model.visual
        self.model = model

    def forward(self, tokens: Tensor, _mask: Tensor | None = None) -> Tensor:
        embedding: Tensor = self.model.encode_text(tokens, normalize=True)
        return embedding


def open_clip_tower(side: Side, name: str, pretrained: str, folder: Path) -> Tower:
    """`name` and `pretrained` are as `open_clip.create_model` takes them."""
    model = open_clip.create_model(name, pretrained or None, require_pretrained=True)
    checkpoint = (
        hub_file(name.removeprefix(HUB), "open_clip_model.safetensors") if name.startswith(HUB) else None
    )
    if side == "picture":
        config = open_clip.get_model_preprocess_cfg(model)
        size = config["size"] if isinstance(config["size"], int) else config["size"][0]
        return Tower(_Picture(model), Pixels(size, tuple(config["mean"]), tuple(config["std"])), checkpoint)
    original = open_clip.get_tokenizer(name)
    as_data(original).save(str(path := folder / "tokenizer.json"))
    pad_id = 0 if isinstance(original, SimpleTokenizer) else original.tokenizer.pad_token_id
    return Tower(_Caption(model), Tokens(pack_file(path), original.context_length, pad_id), checkpoint)


def as_data(original: Any) -> Tokenizer:
    tokenizer = (
        _byte_pairs(original)
        if isinstance(original, SimpleTokenizer)
        else original.tokenizer.backend_tokenizer
    )
    if original.clean_fn is get_clean_fn("canonicalize"):
        marks = "".join(f"\\{mark}" for mark in string.punctuation)
        steps = [
            normalizers.Replace("_", " "),
            normalizers.Replace(Regex(f"[{marks}]"), ""),
            normalizers.Replace(Regex(" +"), " "),
            normalizers.Strip(),
        ]
        tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
    return tokenizer


def _byte_pairs(original: Any) -> Tokenizer:
    merges = sorted(original.bpe_ranks, key=original.bpe_ranks.get)
    tokenizer = Tokenizer(models.BPE(original.encoder, merges, end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.NFC()
    # Its pattern begins with its special tokens, which a caption should not be able to spell.
    words = original.pat.pattern[original.pat.pattern.index("'s|") :]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(words), "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    ends = [("start", original.sot_token_id), ("end", original.eot_token_id)]
    tokenizer.post_processor = processors.TemplateProcessing(single="start $A end", special_tokens=ends)
    return tokenizer
