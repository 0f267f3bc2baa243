import math

import pytest
import torch

from memeveil_training.losses import (
    MISSING,
    answer_weights,
    focal_loss,
    label_matrix,
    masked_cross_entropy,
)

LABELS = label_matrix([{"a": 1}, {"a": 0, "b": 1}, {"a": 0, "b": 0}, {"a": 0}], "ab")


def test_a_missing_label_adds_no_loss_and_no_gradient():
    logits = torch.zeros(4, 2, requires_grad=True)
    loss = masked_cross_entropy(logits, LABELS)
    loss.backward()
    assert loss.item() == pytest.approx(6 * math.log(2) / 4)
    assert ((logits.grad == 0) == LABELS.isnan()).all()


def test_answer_weights_even_out_the_answers():
    torch.testing.assert_close(
        answer_weights(torch.tensor([0, 0, 0, 1, MISSING, 2, 2]), 3), torch.tensor([2 / 3, 2, 1])
    )


@pytest.mark.parametrize("gamma", [0, 0.5, 2])
def test_focal_loss_on_a_worked_case(gamma):
    logits = torch.tensor([[0.75, 0.25], [0.5, 0.5], [0.1, 0.9]]).log()
    expected = (2 * 0.25**gamma * -math.log(0.75) + 3 * 0.5**gamma * -math.log(0.5)) / 2
    loss = focal_loss(logits, torch.tensor([0, 1, MISSING]), torch.tensor([2.0, 3.0]), gamma)
    assert loss.item() == pytest.approx(expected)


def test_a_certain_answer_has_a_finite_gradient():
    logits = torch.tensor([[200.0, 0.0]], requires_grad=True)
    focal_loss(logits, torch.tensor([0]), torch.ones(2), 0.5).backward()
    assert logits.grad.isfinite().all()
