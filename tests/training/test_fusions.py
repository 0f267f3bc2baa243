"""Each fusion against its equations, written out again one token and one region at a time."""

import math

import numpy as np
import pytest
import scipy.linalg
import torch
from torch.nn import functional

from memeveil_training.systems.attention import MultiHopAttention, StackedAttention
from memeveil_training.systems.cca import cca_loss
from memeveil_training.systems.hcilab import TwoWayLstm
from memeveil_training.systems.multitask import IntermediateFusion
from memeveil_training.systems.network import Classifier
from memeveil_training.systems.recipe import MultiTask, SimClip, load_recipe
from memeveil_training.systems.simclip import SiameseFusion
from memeveil_training.systems.views import Views


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scrambled(module):
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    return module.eval()


def softmax(scores):
    powers = [score.exp() for score in scores]
    return [power / sum(powers) for power in powers]


def weighted_sum(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(
    ("difference", "product"), [(True, True), (True, False), (False, True), (False, False)]
)
def test_simclip(shared, difference, product):
    fusion = SiameseFusion(
        6, SimClip(dropout=0, difference=difference, product=product, shared_projection=shared)
    )
    picture, caption = torch.randn(2, 6)

    def project(layer, embedding):
        projected = layer.weight @ (embedding * (1 + torch.erf(embedding / math.sqrt(2))) / 2) + layer.bias
        return projected / projected.norm()

    seen = project(fusion.projection, picture)
    read = project(fusion.projection if shared else fusion.caption_projection, caption)
    expected = [seen, read] + [(seen - read).abs()] * difference + [seen * read] * product
    assert len(seen) == 128 and fusion.width == 128 * len(expected)
    torch.testing.assert_close(fusion(Views(picture, caption))[0], torch.cat(expected))


def test_intermediate_fusion():
    fusion = IntermediateFusion([3, 4], MultiTask(picture="", caption="", dropout=0.55)).eval()
    picture, caption = torch.randn(3), torch.randn(4)
    joined = torch.cat(
        [(each - each.mean()) / (each.var(correction=0) + 1e-5).sqrt() for each in (picture, caption)]
    )
    first, second = fusion.mlp[0], fusion.mlp[3]
    expected = (second.weight @ (first.weight @ joined + first.bias).clamp(min=0) + second.bias).clamp(min=0)
    torch.testing.assert_close(fusion(Views(picture, caption))[0], expected)


def test_hcilab_concatenation():
    tokens, regions = torch.randn(1, 3, 5), torch.randn(1, 4, 6)
    fusion = Classifier(load_recipe("hcilab"), Views(regions, tokens)).fusion.eval()
    expected = [sum(map(fusion.regions, regions[0])) / 4, sum(map(fusion.tokens, tokens[0])) / 3]
    torch.testing.assert_close(fusion(Views(regions, tokens))[0][0], torch.cat(expected))


def test_multi_hop_attention():
    layer, tokens, regions = (
        scrambled(MultiHopAttention(4, hidden=3, hops=2)),
        torch.randn(3, 4),
        torch.randn(5, 4),
    )
    unlike = []
    for region in regions:
        attended = weighted_sum(
            softmax([token @ layer.affinity.weight.T @ region for token in tokens]), tokens
        )
        unlike.append((1 - region @ attended / region.norm() / attended.norm()) * attended)

    def pooled(items):
        first, hops = layer.hop_scores[0].weight, layer.hop_scores[2].weight
        return torch.cat(
            [weighted_sum(softmax([hop @ (first @ item).tanh() for item in items]), items) for hop in hops]
        )

    both = [layer.text_summary(pooled(tokens)), layer.picture_summary(pooled(unlike))]
    scores = softmax([layer.modality_score(each) for each in both])
    both = [(1 + score) * each for score, each in zip(scores, both, strict=True)]
    shares = [
        layer.mixing_weights @ each
        for each in softmax([(layer.mixing.weight @ each).tanh() for each in both])
    ]
    torch.testing.assert_close(layer(tokens[None], regions[None], None)[0], weighted_sum(shares, both))


@pytest.mark.parametrize("stacks", [1, 2])
def test_stacked_attention(stacks):
    layer, tokens, regions = scrambled(StackedAttention(4, stacks)), torch.randn(3, 4), torch.randn(5, 4)
    query, values = layer.query.weight @ tokens.mean(0), [layer.key.weight @ region for region in regions]
    for stack in range(stacks):
        guide, score = layer.guides[stack].weight, layer.scores[stack].weight[0]
        query = query + weighted_sum(
            softmax([score @ (value + guide @ query).tanh() for value in values]), values
        )
    torch.testing.assert_close(layer(tokens[None], regions[None], None)[0], query)


def test_the_lstm_is_torchs_bidirectional_one():
    ours, theirs, words = (
        TwoWayLstm(3, 8),
        torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True),
        torch.randn(2, 5, 3),
    )
    backwards = {f"{name}_reverse": weight for name, weight in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    torch.testing.assert_close(ours(words, None), theirs(words)[0])


@pytest.mark.parametrize("lstm", [False, True])
@pytest.mark.parametrize("fusion", ["concatenation", "multi-hop", "stacked"])
def test_an_answer_depends_on_neither_padding_nor_the_batch(fusion, lstm):
    lengths, regions, tokens = torch.tensor([2, 7, 4]), torch.randn(3, 9, 6), torch.randn(3, 7, 5)
    mask = torch.arange(7) < lengths[:, None]
    tokens[~mask] = 100
    recipe = load_recipe("hcilab", {"model": {"fusion": fusion, "lstm": lstm}})
    model = Classifier(recipe, Views(regions, tokens)).fusion.eval()
    alone = torch.cat(
        [model(Views(regions[[row]], tokens[[row], :length]))[0] for row, length in enumerate(lengths)]
    )
    for order in ([0, 1, 2], [2, 0, 1]):
        torch.testing.assert_close(model(Views(regions[order], tokens[order], mask[order]))[0], alone[order])


def test_deep_cca_finds_what_classical_cca_finds():
    shared = torch.randn(500, 4)
    first, second = (shared @ torch.randn(4, width) + 2 * torch.randn(500, width) + 5 for width in (6, 5))
    # Canonical correlations are the cosines of the angles between the centred views' column spaces.
    angles = scipy.linalg.subspace_angles(
        *((view - view.mean(0)).double().numpy() for view in (first, second))
    )
    assert -cca_loss(first, second).item() == pytest.approx(np.sort(np.cos(angles))[-3:].sum(), abs=2e-3)


def test_deep_cca_has_a_finite_gradient_when_a_view_collapses():
    first = torch.zeros(40, 4, requires_grad=True)
    cca_loss(first, torch.randn(40, 4)).backward()
    assert first.grad.isfinite().all()


def test_the_loss_sums_weighted_tasks_and_many_of_many_is_binary_cross_entropy():
    data = {"set": "memotion7k", "tasks": ["A", "B"]}
    changes = {"data": data, "model": {"many_of_many": ["B"]}, "training": {"task_weights": {"A": 2}}}
    views, sentiment, emotions = (
        Views(*torch.randn(2, 5, 6)),
        torch.randint(3, (5,)),
        torch.randint(2, (5, 4)),
    )
    model = Classifier(load_recipe("simclip", changes), views).eval()
    labels = dict(zip((each.name for each in model.questions), [sentiment, *emotions.T], strict=True))
    features = model.fusion(views)[0]
    expected = 2 * functional.cross_entropy(model.heads["sentiment"](features), sentiment)
    expected += functional.binary_cross_entropy_with_logits(model.heads["B"](features), emotions.float())
    torch.testing.assert_close(
        model.loss(model(views), labels, dict.fromkeys(labels, torch.ones(3))), expected
    )


def test_deep_cca_joins_the_loss_in_training_only():
    views = Views(torch.randn(32, 2, 6), torch.randn(32, 3, 5))
    model = Classifier(
        load_recipe("hcilab", {"model": {"cca_weight": 0.5}, "training": {"batch": 32}}), views
    )
    pooled = model.fusion.regions(views.picture).mean(1), model.fusion.tokens(views.caption).mean(1)
    narrowed = (layer(view) for layer, view in zip(model.fusion.correlated, pooled, strict=True))
    torch.testing.assert_close(model(views).penalty, 0.5 * cca_loss(*narrowed), atol=1e-3, rtol=0)
    assert model.eval()(views).penalty == 0
