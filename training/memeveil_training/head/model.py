"""Adds what the picture shows to the words' log-odds, with a few weights that were chosen on validation."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from memeveil.models.manifest import TOPICS_OUTPUT, Output, Stage
from memeveil_training.data.texts import TEXT_LABELS
from memeveil_training.export.graph import export_graph
from memeveil_training.head.probes import Probes

# Each trained topic, and the language model's label for it.
TOPICS = {
    "self-harm": "self_harm",
    "sexual content": "sexual",
    "gore": "gore",
    "violence": "violent",
    "drugs": "drugs",
}
# Sights are measured in deviations from usual pictures. Each counts from a start on, by a weight in log-odds.
EDGY_SHARE = 0.5
GENRE_FROM, GENRE_WEIGHT = 1.2, 1.3
# So that no look, which may be a face's or a dress's, outweighs kind words.
MOST_FROM_GENRE = 4.2
SYMBOLS_FROM, SYMBOLS_WEIGHT = {"emblems": 2.2, "symbols": 3.6}, 6.0
# Any logo looks a little like an emblem, so there one counts only from this much further on.
LOGO_DISCOUNT = 1.0
TOPIC_FROM, TOPIC_WEIGHT = 2.0, 1.0
# A topic's imagery alone has even odds here, and this slope.
TOPIC_BAR, TOPIC_SLOPE = 4.2, 3.0
# Taken where the words are a lesson: from a topic's imagery, from its words, and from `hate` and `bullying`.
IMAGERY_EXCUSE, WORDS_EXCUSE, ATTACK_EXCUSE = 12.0, 4.0, 2.0
# Taken from the words' log-odds: for a topic where the picture is no meme, and for a category on a book's
# cover, where a threat is a title.
NO_MEME_DISCOUNT, COVER_DISCOUNT = 2.0, 3.0
# A slur is `offensive` at a preset that lets plain swearing by.
SLUR_BONUS = 2.5
# In log-odds: words count as earnest from here on. A joke lies far below it.
EARNEST_FROM = -2.0
# Harm-C's pictures mostly teach who is a politician. So the picture moves `harmful` only this far either way,
# from log-odds that rise with the words' rudeness.
MOST_FROM_MOCKERY, POLITE, RUDE_FROM, RUDENESS_WEIGHT = 4.0, -4.0, 0.5, 1.0

# By the name of a sight or a probe: how plainly each picture shows it.
Seen = Mapping[str, Tensor]


def _said(logits: Tensor, labels: Iterable[str]) -> Tensor:
    return torch.stack([logits[:, TEXT_LABELS.index(label)] for label in labels], dim=1)


def _is_jest(logits: Tensor) -> Tensor:
    return (EARNEST_FROM - _said(logits, ["earnest"])[:, 0]).sigmoid()


class Head(nn.Module):
    def __init__(self, sights: Mapping[str, np.ndarray], probes: Probes) -> None:
        """Each sight and probe is the highest of its lines. A line is a row of slopes, then an offset."""
        super().__init__()
        lines = {**sights, **vars(probes)}
        rows = torch.tensor(np.concatenate([*lines.values()]), dtype=torch.float32)
        self.slopes, self.offsets = nn.Buffer(rows[:, :-1].T.contiguous()), nn.Buffer(rows[:, -1].clone())
        self._line_counts = {name: len(each) for name, each in lines.items()}

    def forward(self, picture: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Gives the categories' scores and the topics', with a row for each of the caption's windows."""
        return self.of_projection(picture @ self.slopes, logits)

    def of_projection(self, projection: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Does the same for a picture's product with `slopes`, which is all that the head sees of it."""
        heights = (projection + self.offsets).split([*self._line_counts.values()], dim=1)
        seen = {name: each.amax(dim=1) for name, each in zip(self._line_counts, heights, strict=True)}
        return _categories(seen, logits).sigmoid(), _topics(seen, logits).sigmoid()


def _categories(seen: Seen, logits: Tensor) -> Tensor:
    is_lesson = _said(logits, ["lesson"])[:, 0].sigmoid()
    as_a_title = COVER_DISCOUNT * seen["cover"].sigmoid()
    hate, bullying = (_said(logits, ("hate", "bullying")).T - as_a_title - ATTACK_EXCUSE * is_lesson).unbind()
    swearing, slur = _said(logits, ("offensive", "slur")).unbind(1)
    swearing = swearing - as_a_title
    emblems, symbols = ((seen[name] - start).relu() for name, start in SYMBOLS_FROM.items())
    emblems = (emblems - LOGO_DISCOUNT * seen["logo"].sigmoid()).relu()
    # The tower also takes a group's name for a caricature of it.
    shown = SYMBOLS_WEIGHT * (1 - is_lesson) * torch.maximum(emblems, _is_jest(logits) * symbols)
    shown = shown + _genre("bigoted", seen, logits)
    rudeness = (torch.stack([hate, bullying, swearing]).amax(dim=0) - RUDE_FROM).relu()
    mockery = MOST_FROM_MOCKERY * (seen["harmful"] / MOST_FROM_MOCKERY).tanh()
    harmful = mockery + (POLITE + RUDENESS_WEIGHT * rudeness).clamp(max=0.0)
    return torch.stack([hate + shown, bullying, torch.maximum(swearing, slur + SLUR_BONUS), harmful], dim=1)


def _topics(seen: Seen, logits: Tensor) -> Tensor:
    imagery = torch.stack([seen[topic] for topic in TOPICS], dim=1)
    bigoted, morbid = (_genre(name, seen, logits) for name in ("bigoted", "morbid"))
    genres = torch.stack([morbid if topic == "violence" else bigoted for topic in TOPICS], dim=1)
    is_meme, is_lesson = seen["meme"].sigmoid()[:, None], _said(logits, ["lesson"]).sigmoid()
    words = _said(logits, TOPICS.values()) - WORDS_EXCUSE * is_lesson - NO_MEME_DISCOUNT * (1 - is_meme)
    support = genres + (1 - is_lesson) * is_meme * TOPIC_WEIGHT * (imagery - TOPIC_FROM).relu()
    return torch.maximum(words + support, TOPIC_SLOPE * (imagery - TOPIC_BAR) - IMAGERY_EXCUSE * is_lesson)


def _genre(name: str, seen: Seen, logits: Tensor) -> Tensor:
    """Gives what a cruel genre's look adds. That is never below 0: cruel words are so on any picture.

    It counts only on a meme, and not with earnest words: the tower reads a group's name as bigotry.
    """
    look = seen[name] + EDGY_SHARE * seen["edgy"]
    added = (GENRE_WEIGHT * (look - GENRE_FROM)).clamp(0.0, MOST_FROM_GENRE)
    return torch.sigmoid(seen["meme"]) * _is_jest(logits) * added


def export_head(head: Head, folder: Path) -> Stage:
    graph = export_graph(
        head,
        {"picture": torch.zeros(1, len(head.slopes)), "logits": torch.zeros(2, len(TEXT_LABELS))},
        folder / "head.onnx",
        dynamic_shapes=[None, {0: torch.export.Dim("windows", min=1)}],
        outputs=("scores", TOPICS_OUTPUT),
    )
    return Stage(
        "head", graph, {"picture": Output("picture"), "logits": Output("language", "logits")}, role="scores"
    )
