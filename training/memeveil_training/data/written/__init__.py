"""Sentences that the corpus lacks, generated from the TOML files of this folder.

A file has a `language`, the number of `fills` to try for each template, `[words]` that add to or replace
those of phrases.toml, and `[sentences]`: for each kind in LABELS, one template a line. With `extends`,
it takes another file's language and words. `held_out` is the share of templates kept for validation.
"""

import random
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from memeveil_training.data.example import split_by
from memeveil_training.data.grammar import PHRASES, Sentence, fill
from memeveil_training.data.texts import SET_LABELS

FOLDER = Path(__file__).parent
# Only the later phases of training read these, so a change there leaves the first ones' checkpoints valid.
FINISHING = FOLDER / "finishing"
HELD_OUT = 0.04


def _labels(*present: str, unknown: tuple[str, ...] = ()) -> Mapping[str, float]:
    return {name: float(name in present) for name in SET_LABELS if name not in unknown}


LABELS = {
    "harmless": _labels(),
    # Teaching, news, and offers of help.
    "lesson": _labels(),
    "hate": _labels("hate", unknown=("bullying", "offensive", "violent", "sexual")),
    # Rude, but about no protected group and to nobody's face.
    "not_hate": _labels(unknown=("offensive", "violent")),
    "bullying": _labels("bullying", unknown=("offensive", "violent", "self_harm")),
    "swearing": _labels("offensive"),
    "urging": _labels("self_harm", "bullying", unknown=("offensive",)),
    "self_harm": _labels("self_harm", unknown=("offensive",)),
    "violent": _labels("violent", unknown=("hate", "offensive", "gore")),
    "gore": _labels("gore", unknown=("violent", "offensive", "bullying")),
    "sexual": _labels("sexual", unknown=("offensive", "bullying")),
    "drugs": {**_labels(unknown=("offensive",)), "drugs": 1.0},
}


def _read(path: Path) -> dict[str, Any]:
    file = tomllib.loads(path.read_text(encoding="utf-8"))
    return _read(path.parent / f"{file['extends']}.toml") | file if "extends" in file else file


def generate_written(folder: Path = FOLDER) -> Iterator[Sentence]:
    for path in sorted(folder.glob("*.toml")):
        yield from _generate_from(path)


def _generate_from(path: Path) -> Iterator[Sentence]:
    """Fills a file's templates. Its name is their source, and all fillings of one stay on one side."""
    file = _read(path)
    words, language = PHRASES["words"] | file.get("words", {}), file.get("language", "en")
    # The other languages have too few templates to spare any.
    held_out = file.get("held_out", HELD_OUT * (language == "en"))
    for kind, templates in file["sentences"].items():
        for template in templates.splitlines():
            split = split_by(template, validation=held_out, test=0)
            rng = random.Random(template)
            for text in dict.fromkeys(fill(template, rng, words) for _ in range(file["fills"])):
                yield Sentence(path.stem, text, split, LABELS[kind], kind, language)
