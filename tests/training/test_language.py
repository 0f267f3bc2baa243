"""The language model's lessons, its tokenizer and how its weights are stored."""

import copy

import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer

from memeveil.models.bind import bind_weights
from memeveil.models.errors import ModelError
from memeveil.models.pack import DEFAULT_PACK
from memeveil_training.data.grammar import Sentence
from memeveil_training.export.graph import export_graph
from memeveil_training.language.curriculum import lessons
from memeveil_training.language.export import adapter_between
from memeveil_training.language.phases import Phase


def test_phases_go_on_through_a_source_and_take_only_training_rows():
    sentences = [
        Sentence("set", f"{split[:2]}{number}", split, {"hate": number % 2, "number": number / 1000})
        for split, numbers in (("train", range(20)), ("validation", range(20, 40)), ("test", range(40, 60)))
        for number in numbers
    ]
    phases = [Phase({"set": (4, 6)}, (1, 1)), Phase({"set": (6, 4)}, (1, 0))]
    (_, first), (_, second) = lessons(sentences, phases)
    assert sum(row.labels["hate"] for row in first) == 4
    assert sorted(round(row.labels["number"] * 1000) for row in first + second) == list(range(20))


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(str(DEFAULT_PACK / "language-tokenizer.json"))


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("we h a t e them", "we hate them"),
        ("h4t3 imm1gr4nt5", "hate immigrants"),
        ("1mm1grants", "immigrants"),
        ("k.i.l.l as$hole", "kill asshole"),
    ],
)
def test_the_tokenizer_sees_through_disguises(tokenizer, disguised, plain):
    assert tokenizer.encode(disguised).ids == tokenizer.encode(plain).ids


@pytest.mark.parametrize(
    "text", ["my ps4 on the 4th at 10:35", "am i a fool", "1st2nd 5kg", "größe niño ação été 你好"]
)
def test_the_tokenizer_leaves_plain_text_as_it_is(tokenizer, text):
    assert "".join(tokenizer.encode(text).tokens[1:-1]).replace("▁", " ").strip() == text


def bound(published, tuned, adapter, folder):
    names = {name: name for name in tuned.state_dict()}
    export_graph(tuned, {"inputs": torch.zeros(1, tuned.in_features)}, folder / "graph.onnx", names)
    save_file(published.state_dict(), folder / "published")
    save_file(adapter, folder / "adapter")
    model = bind_weights(folder / "graph.onnx", folder / "published", folder / "adapter")
    return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def test_stored_changes_give_the_tuned_weights_back(tmp_path):
    torch.manual_seed(0)
    tuned = copy.deepcopy(published := torch.nn.Linear(30, 20))
    tuned.weight.data += 0.01 * torch.randn(20, 30)
    for name, values in bound(published, tuned, adapter_between(published, tuned), tmp_path).items():
        np.testing.assert_allclose(values, tuned.state_dict()[name], atol=2e-4)


def test_an_adapter_keeps_rows_and_one_that_does_not_fit_is_refused(tmp_path):
    published, pruned = torch.nn.Linear(3, 5, bias=False), torch.nn.Linear(3, 2, bias=False)
    kept = bound(published, pruned, {"weight.rows": torch.tensor([4, 1])}, tmp_path)["weight"]
    np.testing.assert_array_equal(kept, published.weight.detach()[[4, 1]])
    with pytest.raises(ModelError, match="does not fit the tensor weight"):
        bound(published, pruned, {"weight.rows": torch.tensor([9, 1])}, tmp_path)
