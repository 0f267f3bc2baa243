"""The default pack's guesses at tone: a logistic regression for each, kept if it beats the majority class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from torch import Tensor, nn

from memeveil.models.manifest import Output, Stage, Tone
from memeveil_training.data.example import Split
from memeveil_training.data.questions import EMOTION, HUMOUR, SARCASM, SENTIMENT, Question
from memeveil_training.export.graph import export_graph
from memeveil_training.features import Features
from memeveil_training.figures import Figure, share
from memeveil_training.language.model import TEXT_CATEGORIES
from memeveil_training.markdown import Section
from memeveil_training.systems.batches import Cached
from memeveil_training.systems.dataset import load_dataset
from memeveil_training.systems.recipe import load_recipe

SOURCES = [
    ({"set": "multibully", "tasks": ["sentiment", "emotion", "sarcasm"]}, (SENTIMENT, EMOTION, SARCASM)),
    ({"set": "memotion7k", "tasks": ["B"], "share": 0.5}, (HUMOUR,)),
]
# The inverse of the penalty. Validation loss chooses.
FREEDOMS = (0.3, 1.0, 3.0)

Labelled = dict[Split, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Guesser:
    question: Question
    source: str
    model: LogisticRegression
    data: Labelled

    def is_right(self, split: Split) -> np.ndarray:
        features, labels = self.data[split]
        return np.asarray(self.model.predict(features) == labels)

    def majority_is_right(self, split: Split) -> np.ndarray:
        return np.asarray(self.data[split][1] == np.bincount(self.data["train"][1]).argmax())

    def gain(self, split: Split) -> Figure:
        return share(self.is_right(split).astype(float) - self.majority_is_right(split))

    @property
    def is_kept(self) -> bool:
        return self.gain("validation").low > 0


def fit_guessers(corpus: Path, cache: Path, language: Stage, pack_folder: Path) -> list[Guesser]:
    guessers = []
    for data, questions in SOURCES:
        recipe = load_recipe("simclip", {"data": data})
        dataset = load_dataset(recipe, corpus / recipe.data.set, cache)
        picture, caption, _ = Cached(recipe, dataset, cache).of(torch.arange(len(dataset.memes)))
        assert picture is not None and caption is not None
        windows = Features(cache, pack_folder).of_texts(language, [meme.text for meme in dataset.memes])
        cruelty = torch.cat([_cruelty(torch.tensor(each)) for each in windows])
        features = torch.cat([picture, caption, cruelty], dim=1).numpy()
        for question in questions:
            labels = dataset.labels[question.name].numpy()
            labelled = {split: (features[rows], labels[rows]) for split, rows in dataset.rows.items()}
            guessers.append(Guesser(question, recipe.data.set, _fitted(labelled), labelled))
    return guessers


def _cruelty(language: Tensor) -> Tensor:
    """The language branch's highest log-odds in any window, on the scale of the unit embeddings."""
    return language[:, : len(TEXT_CATEGORIES)].amax(dim=0, keepdim=True) / 4


def _fitted(data: Labelled) -> LogisticRegression:
    models = [LogisticRegression(C=freedom, max_iter=300).fit(*data["train"]) for freedom in FREEDOMS]
    features, labels = data["validation"]
    return min(
        models, key=lambda model: log_loss(labels, model.predict_proba(features), labels=model.classes_)
    )


class _Logits(nn.Module):
    def __init__(self, models: list[LogisticRegression]) -> None:
        super().__init__()
        layers = [np.column_stack([model.coef_, model.intercept_]) for model in models]
        # A model of two answers has one row, for the second of them.
        rows = np.concatenate(
            [np.pad(layer, [(len(layer) == 1, 0), (0, 0)]) for layer in layers], dtype=np.float32
        )
        self.weights, self.offsets = (
            nn.Buffer(torch.tensor(rows[:, :-1].T)),
            nn.Buffer(torch.tensor(rows[:, -1])),
        )

    def forward(self, picture: Tensor, caption: Tensor, language: Tensor) -> Tensor:
        return torch.cat([picture, caption, _cruelty(language)], dim=1) @ self.weights + self.offsets


def export_tone(guessers: list[Guesser], folder: Path) -> tuple[Stage, Tone]:
    kept = [each for each in guessers if each.is_kept]
    width = (kept[0].model.n_features_in_ - len(TEXT_CATEGORIES)) // 2
    inputs = {name: torch.zeros(1, width) for name in ("picture", "caption")} | {
        "language": torch.zeros(2, 9)
    }
    shapes = [None, None, {0: torch.export.Dim("windows", min=1), 1: torch.export.Dim("width", min=4)}]
    graph = export_graph(
        _Logits([each.model for each in kept]), inputs, folder / "tone.onnx", dynamic_shapes=shapes
    )
    questions = {
        each.question.name: [each.question.answers[at] for at in each.model.classes_] for each in kept
    }
    return Stage("tone", graph, {name: Output(name) for name in inputs}), Tone("tone", questions)


def tone_section(guessers: list[Guesser]) -> Section:
    rows: list[list[object]] = [
        [
            each.question.name,
            each.source,
            each.gain("validation"),
            "yes" if each.is_kept else "no",
            f"{each.is_right('test').mean():.1%}",
            f"{each.majority_is_right('test').mean():.1%}",
        ]
        for each in guessers
    ]
    method = (
        "A logistic regression on SigLIP's two embeddings and the language branch's scores. "
        "The default pack reports one if the whole 95% "
        "bootstrap interval of its gain in accuracy over the majority class, on validation, is above zero. "
        "MultiBully is Hindi and English, so other memes will fare worse."
    )
    columns = ["", "Learnt from", "Gain on validation", "Reported", "Test accuracy", "Majority class"]
    return Section("Tone in the default pack", method, columns, rows)
