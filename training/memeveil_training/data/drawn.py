"""The examples that the project draws. Words and picture always come from the same split."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from memeveil.judge.decode import decode
from memeveil.models.erase import erase_text
from memeveil.models.pack import fingerprint
from memeveil.models.sources import checksum
from memeveil_training.data.draw_memes import draw_meme, draw_small_print
from memeveil_training.data.draw_ordinary import KINDS
from memeveil_training.data.example import HARMLESS, Example, Split, stable_share, words_of
from memeveil_training.data.grammar import PHRASES, Sentence, fill

# Raise it when the drawing code changes.
VERSION = 1
BACKGROUNDS = ("objects", "people", "templates")
MOST_WORDS = 30
MEMES = {"dynahate": 400, "toxigen": 100, "davidson": 240, "phrases": 300, "contrasts": 160}
ORDINARY_OF_EACH_KIND: dict[Split, int] = {"train": 70, "validation": 30, "test": 70}


def sample_sentences(sentences: list[Sentence], split: Split, counts: dict[str, int]) -> Iterator[Sentence]:
    """Up to `counts` of each source, as many harmless as not. A larger sample holds the smaller one."""
    short = [entry for entry in sentences if entry.split == split and len(words_of(entry.text)) <= MOST_WORDS]
    short.sort(key=lambda entry: stable_share(f"drawn {entry.text}"))
    for source, count in counts.items():
        for wanted in (True, False):
            alike = [
                entry for entry in short if entry.source == source and any(entry.labels.values()) == wanted
            ]
            yield from alike[: count // 2]


class Easel:
    """Draws each image once, into a folder that works as a cache."""

    def __init__(self, images: list[Example], folder: Path) -> None:
        self._backgrounds = [
            entry for entry in images if entry.source == "ordinary" and entry.kind in BACKGROUNDS
        ]
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def meme(self, sentence: Sentence) -> Example:
        path = self._draw(sentence.text, sentence.split, partial(draw_meme, sentence.text))
        return Example(
            sentence.source, "drawn", path, sentence.split, sentence.labels, sentence.text, kind=sentence.kind
        )

    def small_print(self, sentence: Sentence) -> Example:
        path = self._draw(f"small {sentence.text}", sentence.split, partial(draw_small_print, sentence.text))
        return Example("small print", "drawn", path, sentence.split, sentence.labels, sentence.text)

    def captionless(self, meme: Example, regions: np.ndarray) -> Example:
        """It keeps its labels, though without its words it may do no harm."""

        def draw(_picture: Image.Image, _rng: random.Random) -> Image.Image:
            return erase_text(decode(meme.path.read_bytes())[0], regions)

        path = self._draw(f"captionless {checksum(meme.path)}", meme.split, draw)
        return replace(meme, source="captionless", path=path, text="")

    def memes(self, sentences: list[Sentence]) -> list[Example]:
        fewer = {source: count // 5 for source, count in MEMES.items()}
        chosen = [
            *sample_sentences(sentences, "train", MEMES),
            *sample_sentences(sentences, "validation", fewer),
        ]
        return [self.meme(sentence) for sentence in chosen]

    def ordinary(self, counts: dict[Split, int] = ORDINARY_OF_EACH_KIND) -> list[Example]:
        return [
            Example(
                "drawn-ordinary", "ordinary", self._ordinary(kind, split, number), split, HARMLESS, kind=kind
            )
            for kind in KINDS
            for split, count in counts.items()
            for number in range(count)
        ]

    def _ordinary(self, kind: str, split: Split, number: int) -> Path:
        # The test images use wordings that training never saw.
        templates = [
            template
            for index, template in enumerate(PHRASES["ordinary"][kind])
            if (index % 5 in (1, 3)) == (split == "test")
        ]

        def draw(picture: Image.Image, rng: random.Random) -> Image.Image:
            return KINDS[kind](lambda: fill(rng.choice(templates), rng), picture, rng)

        return self._draw(f"{kind} {number} {templates}", split, draw)

    def _draw(
        self, subject: str, split: Split, draw: Callable[[Image.Image, random.Random], Image.Image]
    ) -> Path:
        name = fingerprint(VERSION, subject, split)
        path = self._folder / f"{name}.jpg"
        if not path.exists():
            rng = random.Random(name)
            background = rng.choice([entry for entry in self._backgrounds if entry.split == split])
            image = draw(decode(background.path.read_bytes())[0], rng)
            image.save(path.with_suffix(".part"), "JPEG", quality=rng.randint(55, 92))
            path.with_suffix(".part").replace(path)
        return path
