"""SimCLIP with a language branch, and beside it a linear path and a prior over the same features."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from memeveil_training.data.example import CATEGORIES
from memeveil_training.head.prior import Prior
from memeveil_training.language.model import TEXT_CATEGORIES
from memeveil_training.systems.simclip import PROJECTED, SiameseFusion, classification_head
from memeveil_training.systems.views import Views

STAGES = ("picture", "caption", "language")
NOISE = 0.3
LINEAR_EMPHASIS = {"picture": 1.0, "caption": 0.6, "language": 0.5}
# A few thousand noisy labels suit a linear model better. `offensive` has no labelled real memes.
LINEAR_SHARE = {"hate": 0.6, "bullying": 0.6, "offensive": 0.0, "harmful": 0.85}
# Cruel words are cruel on any picture: no score falls further than this below what the words alone earn.
WORDS_MARGIN = 1.0

Inputs = dict[str, Tensor]


@dataclass(frozen=True)
class Sight:
    """What a head may look at. Ablations blind it to one or the other."""

    picture: bool = True
    words: bool = True


class Standardizer(nn.Module):
    def __init__(self, sample: Tensor, visible: bool) -> None:
        super().__init__()
        self.mean = nn.Buffer(sample.mean(0))
        self.gain = nn.Buffer(visible / (sample.std(0) + 1e-6))

    def forward(self, features: Tensor) -> Tensor:
        standard = (features - self.mean) * self.gain
        # Noise also keeps the head from leaning on details that another quantization would move.
        return standard + NOISE * torch.randn_like(standard) if self.training else standard


class Head(nn.Module):
    def __init__(self, sample: Inputs, sight: Sight, prior: Prior) -> None:
        super().__init__()
        count, spoken = len(CATEGORIES), len(TEXT_CATEGORIES)
        self.reads, self.prior = sight.words, prior
        self.standardize = nn.ModuleDict(
            {
                name: Standardizer(sample[name], sight.picture if name == "picture" else sight.words)
                for name in STAGES
            }
        )
        self.fusion = SiameseFusion(sample["picture"].shape[1])
        self.language_projection = nn.Linear(sample["language"].shape[1], PROJECTED)
        self.classifier = classification_head(self.fusion.width + PROJECTED, count)
        # The language branch's own logits skip the network, which starts out as a correction to them.
        self.skip = nn.Parameter(0.7 * torch.eye(spoken, count))
        self.linear = nn.Buffer(torch.zeros(sum(sample[name].shape[1] for name in STAGES) + 1, count))
        self.linear_share = nn.Buffer(torch.tensor([LINEAR_SHARE[name] for name in CATEGORIES]))
        self.slope, self.offset = nn.Buffer(torch.ones(count)), nn.Buffer(torch.zeros(count))

    def network_logits(self, inputs: Inputs) -> Tensor:
        picture, caption, language = (self.standardize[name](inputs[name]) for name in STAGES)
        understood = functional.normalize(self.language_projection(language), dim=-1)
        fused, _ = self.fusion(Views(picture, caption))
        logits: Tensor = self.classifier(torch.cat([fused, understood], dim=-1))
        return logits + inputs["language"][:, : len(TEXT_CATEGORIES)] @ self.skip if self.reads else logits

    def linear_features(self, inputs: Inputs) -> Tensor:
        parts = [
            self.standardize[name](inputs[name]) * emphasis / inputs[name].shape[1] ** 0.5
            for name, emphasis in LINEAR_EMPHASIS.items()
        ]
        return functional.pad(torch.cat(parts, dim=-1), (0, 1), value=1.0)

    def forward(self, inputs: Inputs) -> Tensor:
        """Calibrated log-odds."""
        linear = self.linear_features(inputs) @ self.linear
        logits: Tensor = torch.lerp(self.network_logits(inputs), linear, self.linear_share) + self.prior(
            inputs
        )
        if self.reads:
            spoken = inputs["language"][:, : len(TEXT_CATEGORIES)] - WORDS_MARGIN
            logits = torch.maximum(
                logits, functional.pad(spoken, (0, len(CATEGORIES) - spoken.shape[1]), value=-99)
            )
        return logits * self.slope + self.offset
