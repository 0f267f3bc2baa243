"""The default pack's guesses at tone: a logistic regression for each, kept if it beats the majority class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from torch import Tensor, nn

from memeveil.models.manifest import Output, Stage, Tone
from memeveil_training.data.example import Split, stable_share
from memeveil_training.data.published import read_set
from memeveil_training.data.questions import EMOTION, SARCASM, SENTIMENT, Question
from memeveil_training.encoders import Encoders
from memeveil_training.export.graph import export_graph

QUESTIONS = (SENTIMENT, EMOTION, SARCASM)
MEMES: dict[Split, int] = {"train": 3500, "validation": 750, "test": 750}
# The inverse of the penalty. Validation loss chooses.
INVERSE_PENALTIES = (0.003, 0.01, 0.03)

Labelled = dict[Split, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Guesser:
    question: Question
    model: LogisticRegression
    data: Labelled

    @classmethod
    def fitted(cls, question: Question, data: Labelled) -> "Guesser":
        models = [LogisticRegression(C=each, max_iter=300).fit(*data["train"]) for each in INVERSE_PENALTIES]
        features, labels = data["validation"]
        losses = [log_loss(labels, model.predict_proba(features), labels=model.classes_) for model in models]
        return cls(question, models[int(np.argmin(losses))], data)

    def gains(self, split: Split) -> np.ndarray:
        """Gives 1 for each meme where only it is right, and -1 where only the majority class is."""
        features, labels = self.data[split]
        majority = np.bincount(self.data["train"][1]).argmax()
        return np.asarray((self.model.predict(features) == labels).astype(float) - (labels == majority))

    @property
    def is_kept(self) -> bool:
        gains = self.gains("validation")
        return bool(gains.mean() > 2 * gains.std() / len(gains) ** 0.5)


def fit_guessers(corpus: Path, encoders: Encoders) -> list[Guesser]:
    """Fits them on the language model's embedding of MultiBully's own text."""
    memes = sorted(read_set("multibully", corpus / "multibully")[0], key=lambda meme: stable_share(meme.text))
    parts = {split: [meme for meme in memes if meme.split == split][:count] for split, count in MEMES.items()}
    embedded = {split: encoders.sentences([meme.text for meme in part]) for split, part in parts.items()}
    return [
        Guesser.fitted(
            question,
            {
                split: (embedded[split], np.array([meme.answers[question.name] for meme in part]))
                for split, part in parts.items()
            },
        )
        for question in QUESTIONS
    ]


class _Logits(nn.Module):
    def __init__(self, models: list[LogisticRegression]) -> None:
        super().__init__()
        layers = [np.column_stack([model.coef_, model.intercept_]) for model in models]
        # A model of two answers has one row, for the second of them.
        rows = np.concatenate(
            [np.pad(layer, [(len(layer) == 1, 0), (0, 0)]) for layer in layers], dtype=np.float32
        )
        self.weights = nn.Buffer(torch.tensor(rows[:, :-1].T))
        self.offsets = nn.Buffer(torch.tensor(rows[:, -1]))

    def forward(self, embedding: Tensor) -> Tensor:
        return embedding.mean(dim=0, keepdim=True) @ self.weights + self.offsets


def export_tone(guessers: list[Guesser], folder: Path) -> tuple[Stage, Tone]:
    graph = export_graph(
        _Logits([each.model for each in guessers]),
        {"sentence_embedding": torch.zeros(2, guessers[0].model.n_features_in_)},
        folder / "tone.onnx",
        dynamic_shapes=[{0: torch.export.Dim("windows", min=1)}],
    )
    questions = {
        each.question.name: [each.question.answers[at] for at in each.model.classes_] for each in guessers
    }
    return Stage("tone", graph, {"sentence_embedding": Output("language", "sentence_embedding")}), Tone(
        "tone", questions
    )
