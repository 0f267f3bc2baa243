"""A whole system: its backbones if they are trained, its fusion, and its heads."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from memeveil_training.losses import focal_loss
from memeveil_training.systems.hcilab import HciLabFusion
from memeveil_training.systems.multitask import IntermediateFusion
from memeveil_training.systems.recipe import HciLab, Recipe, SimClip
from memeveil_training.systems.simclip import SiameseFusion
from memeveil_training.systems.views import Fusion, Views


class Answers(NamedTuple):
    # By question, (batch, answers).
    logits: dict[str, Tensor]
    penalty: Tensor | float


class Classifier(nn.Module):
    """From the backbones' output on."""

    def __init__(self, recipe: Recipe, sample: Views) -> None:
        super().__init__()
        self.recipe = recipe
        self.questions = [question for task in recipe.tasks.values() for question in task]
        self.fusion = _fusion_for(recipe, [each.shape[-1] for each in sample[:2] if each is not None])
        self.fusion.prepare(sample)
        self.heads = nn.ModuleDict()
        for name, task in recipe.tasks.items():
            if name in recipe.model.many_of_many:
                self.heads[name] = self.fusion.head(len(task))
            else:
                self.heads.update({each.name: self.fusion.head(len(each.answers)) for each in task})
        # Added to the logits once training is over, where the recipe's `decide` asks for it.
        self.offsets = nn.Buffer(torch.zeros(sum(len(each.answers) for each in self.questions)))

    def forward(self, views: Views) -> Answers:
        features, penalty = self.fusion(views)
        logits: list[Tensor] = []
        for name, task in self.recipe.tasks.items():
            if name in self.recipe.model.many_of_many:
                # A softmax over (0, z) is the sigmoid of z, and its cross-entropy the binary one.
                logits += [functional.pad(z, (1, 0)) for z in self.heads[name](features).split(1, dim=1)]
            else:
                logits += [self.heads[question.name](features) for question in task]
        offsets = self.offsets.split([len(question.answers) for question in self.questions])
        rows = zip(self.questions, logits, offsets, strict=True)
        return Answers({question.name: each + offset for question, each, offset in rows}, penalty)

    def loss(self, answers: Answers, labels: Mapping[str, Tensor], weights: Mapping[str, Tensor]) -> Tensor:
        """The weighted sum over tasks. A task with several questions counts as their mean."""
        training, total = self.recipe.training, []
        for name, task in self.recipe.tasks.items():
            losses = [
                focal_loss(
                    answers.logits[each.name], labels[each.name], weights[each.name], training.focal_gamma
                )
                for each in task
            ]
            total.append(training.task_weights.get(name, 1.0) * torch.stack(losses).mean())
        return torch.stack(total).sum() + answers.penalty


class Network(nn.Module):
    def __init__(self, towers: Mapping[str, nn.Module], classifier: Classifier) -> None:
        """With no `towers`, its input is their cached output."""
        super().__init__()
        self.towers, self.classifier = nn.ModuleDict(towers), classifier

    def forward(self, inputs: Views) -> Answers:
        answers: Answers = self.classifier(through(dict(self.towers.items()), inputs))
        return answers


def through(towers: Mapping[str, nn.Module], inputs: Views) -> Views:
    return Views(
        towers["picture"](inputs.picture) if "picture" in towers else inputs.picture,
        towers["caption"](inputs.caption, inputs.mask) if "caption" in towers else inputs.caption,
        inputs.mask,
    )


def _fusion_for(recipe: Recipe, widths: list[int]) -> Fusion:
    if isinstance(recipe.model, SimClip):
        return SiameseFusion(widths[0], recipe.model)
    if isinstance(recipe.model, HciLab):
        return HciLabFusion(widths, recipe.model)
    return IntermediateFusion(widths, recipe.model)
