"""The deep CCA loss (Andrew et al., 2013)."""

import torch
from torch import Tensor

RIDGE = 1e-3
TOP = 3


def cca_loss(first: Tensor, second: Tensor) -> Tensor:
    """Minus the sum of the largest canonical correlations between two (batch, width) views."""
    with torch.autocast(first.device.type, enabled=False):
        first, second = (_whitened(view.float()) for view in (first, second))
        correlations: Tensor = torch.linalg.svdvals(first @ second.T)
        return -correlations[:TOP].sum()


def _whitened(view: Tensor) -> Tensor:
    # A Cholesky factor gives the same singular values as the inverse square root does, and its gradient
    # stays finite when two eigenvalues meet.
    centred = (view - view.mean(0)).T / (len(view) - 1) ** 0.5
    factor = torch.linalg.cholesky(centred @ centred.T + RIDGE * torch.eye(len(centred), device=view.device))
    whitened: Tensor = torch.linalg.solve_triangular(factor, centred, upper=False)
    return whitened
