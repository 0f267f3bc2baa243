"""What the encoders know of hostility before any meme is labelled. It owes nothing to a source's quirks."""

import numpy as np
import torch
from torch import Tensor, nn

from memeveil_training.data.example import CATEGORIES
from memeveil_training.language.model import TEXT_CATEGORIES
from memeveil_training.table import Encoders

HOSTILE = (
    *("a hateful meme", "a racist meme", "an offensive meme", "hate speech", "a meme mocking people"),
    *(
        "an insulting stereotype",
        "a dark edgy joke",
        "a cruel joke about a minority",
        "a joke about terrorism",
    ),
    *("a joke about killing people", "a degrading sexual joke", "bigoted propaganda"),
)
FRIENDLY = ("a meme", "a funny meme", "a wholesome meme", "an inspirational quote")
# The log-odds that each signal adds for each standard deviation. They are not fitted, or the training
# sources would explain them away.
WEIGHTS = {"hate": 0.5, "bullying": 0.1}


def hostile_direction(encoders: Encoders) -> np.ndarray:
    hostile, friendly = (
        encoders.read_texts(prompts)["caption"].mean(axis=0) for prompts in (HOSTILE, FRIENDLY)
    )
    return np.asarray(hostile - friendly)


class Prior(nn.Module):
    """Three signals: picture and caption along that direction, and the language branch's mean log-odds."""

    def __init__(self, direction: np.ndarray, memes: dict[str, Tensor], visible: list[bool]) -> None:
        super().__init__()
        self.direction = nn.Buffer(torch.tensor(direction, dtype=torch.float32)[:, None])
        signals = self._signals(memes)
        self.mean = nn.Buffer(signals.mean(0))
        weights = torch.tensor([WEIGHTS.get(name, 0.0) for name in CATEGORIES])
        self.weights = nn.Buffer(torch.outer(torch.tensor(visible) / (signals.std(0) + 1e-6), weights))

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        return (self._signals(inputs) - self.mean) @ self.weights

    def _signals(self, inputs: dict[str, Tensor]) -> Tensor:
        spoken = inputs["language"][:, : len(TEXT_CATEGORIES)].mean(1, keepdim=True)
        return torch.cat(
            [inputs["picture"] @ self.direction, inputs["caption"] @ self.direction, spoken], dim=1
        )
