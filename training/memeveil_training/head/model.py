"""Adds what the picture shows to the words' log-odds, with a few weights that were chosen on validation."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from memeveil.models.manifest import TOPICS_OUTPUT, Output, Stage
from memeveil_training.data.example import CATEGORIES
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.export.graph import export_graph
from memeveil_training.head.probes import Probes

# Each trained topic, and the language model's label for it.
TOPICS = {"self-harm": "self_harm", "sexual content": "sexual", "gore": "gore", "violence": "violent"}
# Sights are measured in deviations from usual pictures. Each counts from a start on, by a weight in log-odds.
EDGY_SHARE = 0.5
HOSTILE_FROM, HOSTILE_WEIGHT = 0.5, 0.9
# So that no look, which may be a face's or a dress's, outweighs kind words.
MOST_FROM_HOSTILITY = 3.2
SYMBOLS_FROM, SYMBOLS_WEIGHT = {"emblems": 2.2, "symbols": 3.6}, 4.5
TOPIC_FROM, TOPIC_WEIGHT = 2.0, 1.0
# A topic's imagery alone has even odds here, and this slope.
TOPIC_BAR, TOPIC_SLOPE = 4.2, 3.0
# Taken from those log-odds where the words are a lesson.
EXCUSE = 12.0
# Taken from the words' log-odds for a topic where the picture is no meme: "Death's End" on a book's cover.
NO_MEME_DISCOUNT = 2.0
# Harm-C's pictures mostly teach who is a politician. So `harmful` passes even odds only as far as the words
# are ruder than this, give or take a little that keeps the pictures in order.
RUDE_FROM, PICTURE_ORDER = -1.5, 0.2


def _columns(logits: Tensor, labels: Iterable[str]) -> Tensor:
    return torch.stack([logits[:, TEXT_LABELS.index(label)] for label in labels], dim=1)


def of_words(logits: Tensor) -> Tensor:
    """Gives each category's log-odds from the words alone, and for `harmful` the most that they allow."""
    spoken = _columns(logits, CATEGORIES[:-1])
    return torch.cat([spoken, (spoken.amax(dim=1, keepdim=True) - RUDE_FROM).relu() + PICTURE_ORDER], dim=1)


class Line(nn.Module):
    """The highest of several linear functions. Each row holds slopes, then an offset."""

    def __init__(self, rows: np.ndarray) -> None:
        super().__init__()
        self.slopes = nn.Buffer(torch.tensor(rows[:, :-1].T, dtype=torch.float32))
        self.offsets = nn.Buffer(torch.tensor(rows[:, -1], dtype=torch.float32))

    def forward(self, embedding: Tensor) -> Tensor:
        return (embedding @ self.slopes + self.offsets).amax(dim=1)


class Head(nn.Module):
    def __init__(self, sights: Mapping[str, np.ndarray], probes: Probes) -> None:
        super().__init__()
        self.sights = nn.ModuleDict({name: Line(rows) for name, rows in sights.items()})
        self.harmful, self.meme, self.lesson = Line(probes.harmful), Line(probes.meme), Line(probes.lesson)

    def of_picture(self, picture: Tensor) -> Tensor:
        """Gives what the picture adds to each category's log-odds, which is nothing but for `hate`."""
        symbols = torch.stack([self.sights[name](picture) - start for name, start in SYMBOLS_FROM.items()])
        hate = self._hostility(picture) + SYMBOLS_WEIGHT * symbols.amax(dim=0).relu()
        return torch.stack([hate * float(name == "hate") for name in CATEGORIES], dim=1)

    def forward(self, picture: Tensor, logits: Tensor, sentence_embedding: Tensor) -> tuple[Tensor, Tensor]:
        """Gives the categories' scores and the topics', with a row for each of the caption's windows."""
        excused = torch.sigmoid(self.lesson(sentence_embedding))[:, None]
        summed = of_words(logits) + (1 - excused) * self.of_picture(picture)
        mockery = self.harmful(picture)[:, None]
        harmful = torch.minimum(mockery, summed[:, -1:] - PICTURE_ORDER) + PICTURE_ORDER * mockery.tanh()

        imagery = torch.stack([self.sights[topic](picture) for topic in TOPICS], dim=1)
        is_meme = torch.sigmoid(self.meme(picture))[:, None]
        support = self._hostility(picture)[:, None] + is_meme * TOPIC_WEIGHT * (imagery - TOPIC_FROM).relu()
        topics = torch.maximum(
            _columns(logits, TOPICS.values()) + (1 - excused) * support - NO_MEME_DISCOUNT * (1 - is_meme),
            TOPIC_SLOPE * (imagery - TOPIC_BAR) - EXCUSE * excused,
        )
        return torch.cat([summed[:, :-1], harmful], dim=1).sigmoid(), topics.sigmoid()

    def _hostility(self, picture: Tensor) -> Tensor:
        """Counts only for memes, and never below 0, since cruel words are cruel on any picture."""
        look: Tensor = self.sights["bigoted"](picture) + EDGY_SHARE * self.sights["edgy"](picture)
        hostility = (HOSTILE_WEIGHT * (look - HOSTILE_FROM)).clamp(0.0, MOST_FROM_HOSTILITY)
        return torch.sigmoid(self.meme(picture)) * hostility


def export_head(head: Head, folder: Path) -> Stage:
    inputs = {
        "picture": torch.zeros(1, len(head.harmful.slopes)),
        "logits": torch.zeros(2, len(TEXT_LABELS)),
        "sentence_embedding": torch.zeros(2, len(head.lesson.slopes)),
    }
    windows = {0: torch.export.Dim("windows", min=1)}
    graph = export_graph(
        head,
        inputs,
        folder / "head.onnx",
        dynamic_shapes=[None, windows, windows],
        outputs=("scores", TOPICS_OUTPUT),
    )
    reads = {name: Output("picture") if name == "picture" else Output("language", name) for name in inputs}
    return Stage("head", graph, dict(reads), role="scores")
