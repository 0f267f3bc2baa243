"""A drawn set in which colour and wording give the labels away, and tiny backbones to learn it with."""

import json
import random

import open_clip
import pytest
import timm
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from tests.support.memes import draw_meme

FILLER = [f"w{number}" for number in range(40)]
HEADER = "image_name,text_ocr,text_corrected,humour,sarcasm,offensive,motivational,overall_sentiment"


@pytest.fixture(scope="session")
def drawn_set(tmp_path_factory):
    """In Memotion7k's layout."""
    folder, rng, rows = tmp_path_factory.mktemp("corpus") / "memotion7k", random.Random(0), [HEADER]
    folder.mkdir()
    for number in range(140):
        rude, sad = number % 2, number // 2 % 2
        text = " ".join([["kind", "rude"][rude]] * rng.randint(4, 7) + rng.sample(FILLER, 3))
        image = draw_meme("", number, (64, 64))
        image.paste(["yellow", "navy"][sad], (0, 0, 64, 32))
        image.save(folder / f"{number}.png")
        humour, offence = ["funny", "not_funny"][sad], ["not_offensive", "slight"][rude]
        rest = f"{['general', 'not_sarcastic'][sad]},{offence},{['motivational', 'not_motivational'][rude]}"
        rows.append(f"{number}.png,,{text},{humour},{rest},{['positive', 'negative'][sad]}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The recipe's keys that name randomly initialised backbones."""
    folder = tmp_path_factory.mktemp("backbones")
    torch.manual_seed(0)
    (picture := folder / "picture").mkdir()
    save_file(timm.create_model("test_resnet").state_dict(), picture / "model.safetensors")
    (picture / "config.json").write_text(json.dumps({"architecture": "test_resnet", "pretrained_cfg": {}}))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "kind", "rude", *FILLER]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / "caption")
    shape = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 128}
    BertModel(BertConfig(vocab_size=len(words), **shape)).save_pretrained(folder / "caption")
    return {"picture": str(picture), "caption": str(folder / "caption"), "size": 64}


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    config = {
        "embed_dim": 32,
        "vision_cfg": {"image_size": 32, "patch_size": 16, "layers": 1, "width": 64},
        "text_cfg": {"context_length": 24, "layers": 1, "width": 32, "heads": 2},
    }
    torch.manual_seed(0)
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": {}}))
    return f"local-dir:{folder}"
