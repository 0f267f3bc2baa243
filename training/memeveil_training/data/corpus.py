"""Everything that the default pack is trained and tested on."""

from dataclasses import replace
from pathlib import Path

from memeveil_training.data.drawn import Easel
from memeveil_training.data.example import Example, stable_share
from memeveil_training.data.memes import read_images
from memeveil_training.data.reposts import on_one_side, repost_groups
from memeveil_training.data.sentences import read_hatecheck, read_sentences
from memeveil_training.errors import TrainingError
from memeveil_training.table import Encoders, Table

# Its label decides little, since `balanced` ignores it, and every meme takes a second to read and embed.
HARM_C_TRAINED_ON = 0.4


def _is_used(entry: Example) -> bool:
    return (entry.source, entry.split) != ("harm-c", "train") or stable_share(
        entry.path.name
    ) < HARM_C_TRAINED_ON


class Corpus:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.cache = cache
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
        real = encoders.table_of(self._images)
        texts = [entry.text or caption for entry, caption in zip(real.examples, real.captions, strict=True)]
        real = replace(real, groups=repost_groups(texts, real.features["picture"]))
        drawn = encoders.table_of(self._easel.ordinary() + self._easel.memes(self.sentences))
        kept = on_one_side(real.groups, [entry.split for entry in real.examples])
        return real[kept] + replace(drawn, groups=drawn.groups + len(real))

    def hatecheck(self, encoders: Encoders) -> Table:
        return encoders.table_of([self._easel.meme(sentence) for sentence in self._hatecheck])
