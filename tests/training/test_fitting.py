import math

import pytest
import torch

from memeveil_training.losses import class_weights, label_matrix, masked_cross_entropy
from memeveil_training.systems.simclip import SiameseFusion

LABELS = label_matrix([{"a": 1}, {"a": 0, "b": 1}, {"a": 0, "b": 0}, {"a": 0}], "ab")


def test_class_weights_are_counted_among_the_labels_that_exist():
    expected = torch.tensor([[2, 0], [2 / 3, 1], [2 / 3, 1], [2 / 3, 0]])
    torch.testing.assert_close(class_weights(LABELS), expected)


def test_a_missing_label_adds_no_loss_and_no_gradient():
    logits = torch.zeros(4, 2, requires_grad=True)
    loss = masked_cross_entropy(logits, LABELS)
    loss.backward()
    assert loss.item() == pytest.approx(6 * math.log(2) / 4)
    assert ((logits.grad == 0) == LABELS.isnan()).all()


def test_the_fusion_follows_its_equations():
    torch.manual_seed(0)
    fusion, picture, caption = SiameseFusion(6), torch.randn(6), torch.randn(6)

    def project(embedding):
        gelu = embedding * (1 + torch.erf(embedding / math.sqrt(2))) / 2
        projected = fusion.projection.weight @ gelu + fusion.projection.bias
        return projected / projected.norm()

    seen, read = project(picture), project(caption)
    assert len(seen) == 128
    torch.testing.assert_close(
        fusion(picture, caption), torch.cat([seen, read, (seen - read).abs(), seen * read])
    )
