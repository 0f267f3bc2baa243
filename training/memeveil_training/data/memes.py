"""The default pack's images, with its categories. A new set is one function and one row in READERS."""

from collections.abc import Callable, Iterator
from pathlib import Path

from memeveil_training.data.example import HARMLESS, Example, split_by
from memeveil_training.data.published import read_set
from memeveil_training.data.questions import TARGET
from memeveil_training.data.shipped import rows_of


def read_harm_c(folder: Path) -> Iterator[Example]:
    for meme in read_set("harm-c", folder)[0]:
        labels = {"harmful": float(meme.answers["harm"])}
        target = TARGET.answers[meme.answers["target"]] if "target" in meme.answers else ""
        yield Example("harm-c", "meme", meme.path, meme.split, labels, meme.text, kind=target)


def read_multibully(folder: Path) -> Iterator[Example]:
    for meme in read_set("multibully", folder)[0]:
        labels = {"bullying": float(meme.answers["bullying"])}
        yield Example("multibully", "meme", meme.path, meme.split, labels, meme.text, too_small_to_read=True)


def read_religious_hate(folder: Path) -> Iterator[Example]:
    for row in rows_of(folder / "labels.jsonl"):
        name, text = row.text("img"), row.text("text")
        labels = {"hate": float(row.choice(row.cell("label"), ["0", "1"]))}
        split = split_by(f"religious {text or name}", test=0.2)
        yield Example("religious-hate", "meme", folder / name, split, labels, text)


def read_ordinary(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.glob("*/*")):
        split = split_by(f"{path.parent.name} {path.stem}", test=0.25)
        yield Example("ordinary", "ordinary", path, split, HARMLESS, kind=path.parent.name)


READERS: dict[str, Callable[[Path], Iterator[Example]]] = {
    "harm-c": read_harm_c,
    "multibully": read_multibully,
    "religious-hate": read_religious_hate,
    "ordinary": read_ordinary,
}


def read_images(corpus: Path) -> list[Example]:
    """Leaves out rows that have no image, and all but the first row for an image."""
    by_path: dict[Path, Example] = {}
    for name, read in READERS.items():
        for example in read(corpus / name):
            if example.path.is_file():
                by_path.setdefault(example.path, example)
    return list(by_path.values())
