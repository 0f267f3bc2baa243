"""Everything that the default pack is trained and tested on."""

from dataclasses import replace
from pathlib import Path

from memeveil_training.data.drawn import MEMES, Easel, sample_sentences
from memeveil_training.data.example import Example, Split, stable_share
from memeveil_training.data.memes import read_images
from memeveil_training.data.reposts import on_one_side, repost_groups
from memeveil_training.data.sentences import read_hatecheck, read_sentences
from memeveil_training.errors import TrainingError
from memeveil_training.table import Encoders, Table

# Its label decides little, since `balanced` ignores it, and every meme takes a second to read and embed.
HARM_C_TRAINED_ON = 0.4
# What the gate is fitted, set and checked on. The head's scores are its labels, so fewer images will do.
GATE_SAMPLE: dict[str, dict[Split, int]] = {
    "harm-c": {"train": 400, "validation": 177, "test": 354},
    "religious-hate": {"train": 250, "validation": 120, "test": 300},
    "multibully": {"train": 700, "validation": 300},
    "ordinary": {"train": 450, "validation": 200, "test": 100},
}
GATE_DRAWN_ORDINARY: dict[Split, int] = {"train": 30, "validation": 10}
GATE_CAPTIONLESS: dict[Split, int] = {"train": 120, "validation": 70, "test": 80}
GATE_SENTENCES: dict[Split, int] = {"train": 40, "validation": 20, "test": 24}


def _is_used(entry: Example) -> bool:
    return (entry.source, entry.split) != ("harm-c", "train") or stable_share(
        entry.path.name
    ) < HARM_C_TRAINED_ON


class Corpus:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder, cache
        try:
            self._images = [entry for entry in read_images(folder) if _is_used(entry)]
            self.sentences = read_sentences(folder)
            self._hatecheck = read_hatecheck(folder)
        except OSError as error:
            raise TrainingError(
                f"Could not read {error.filename}: {error.strerror}. See docs/training.md for the layout."
            ) from error
        self._easel = Easel(self._images, cache / "drawn")

    def table(self, encoders: Encoders) -> Table:
        drawn = self._easel.ordinary() + self._easel.memes(self.sentences)
        return _joined(_without_reposts(encoders.table_of(self._images)), encoders.table_of(drawn))

    def gate_table(self, encoders: Encoders) -> Table:
        """With what a shortcut is likeliest to miss: memes with no caption, and ones in small print."""
        shuffled = sorted(self._images, key=lambda entry: stable_share(f"gate {entry.path.name}"))
        sample = [
            entry
            for source, counts in GATE_SAMPLE.items()
            for split, count in counts.items()
            for entry in [each for each in shuffled if (each.source, each.split) == (source, split)][:count]
        ]
        real = _without_reposts(encoders.table_of(sample))
        memes = [
            entry
            for source in ("harm-c", "religious-hate")
            for split, count in GATE_CAPTIONLESS.items()
            for entry in real[real.where(source=source, split=split)].examples[:count]
        ]
        regions = encoders.cache.regions(encoders.ocr, [entry.path for entry in memes])
        drawn = [*map(self._easel.captionless, memes, regions), *self._easel.ordinary(GATE_DRAWN_ORDINARY)]
        for split, count in GATE_SENTENCES.items():
            sentences = sample_sentences(self.sentences, split, dict.fromkeys(MEMES, count))
            drawn += [
                self._easel.small_print(each)
                if split == "test" or number % 3 == 0
                else self._easel.meme(each)
                for number, each in enumerate(sentences)
            ]
        return _joined(real, encoders.table_of(drawn))

    def hatecheck(self, encoders: Encoders) -> Table:
        return encoders.table_of([self._easel.meme(sentence) for sentence in self._hatecheck])


def _without_reposts(real: Table) -> Table:
    texts = [entry.text or caption for entry, caption in zip(real.examples, real.captions, strict=True)]
    real = replace(real, groups=repost_groups(texts, real.features["picture"]))
    return real[on_one_side(real.groups, [entry.split for entry in real.examples])]


def _joined(real: Table, drawn: Table) -> Table:
    return real + replace(drawn, groups=drawn.groups + real.groups.max() + 1)
