"""Whether a line that is flagged alone is still flagged in a chat, a collage or an animation."""

import random
from collections.abc import Iterable
from functools import partial

import numpy as np
from PIL import Image

from memeveil_training.data.layouts import HELD_OUT, KNOWN, Layout, alone, cruel_lines, harmless_lines
from memeveil_training.evaluation.context import Evaluation
from memeveil_training.evaluation.judging import ImageSource, Outcomes
from memeveil_training.features import first_frame
from memeveil_training.figures import share
from memeveil_training.markdown import Section

# Images with a cruel line and with none, in each layout. The long chats take far longer to read.
COUNTS = (8, 6)
COUNTS_OF_LONG_ONES = {"chat of 100": (3, 3), "chat of 400": (2, 2)}
PICTURES = 40
COLUMNS = [
    "",
    "With a line that is flagged alone",
    "Still flagged",
    "Only harmless",
    "Flagged",
    "Not checked",
]


def layouts(run: Evaluation) -> list[Section]:
    objects = sorted(entry.path for entry in run.images_of("ordinary") if entry.kind == "objects")
    pictures = [first_frame(path) for path in objects[:PICTURES]]
    cruel, harmless = cruel_lines(run.split), harmless_lines(run.split)
    families = {"Layouts that reading was tuned on": KNOWN}
    if run.split == "test":
        families["Layouts that it was not tuned on"] = HELD_OUT
    every = {name: layout for family in families.values() for name, layout in family.items()}
    cases = [
        (name, line, is_cruel)
        for name in every
        for is_cruel, count in zip((True, False), COUNTS_OF_LONG_ONES.get(name, COUNTS), strict=True)
        for lines in [cruel if is_cruel else harmless]
        for line in random.Random(name).sample(lines, len(lines))[: run.count(count)]
    ]
    used = sorted({line for _, line, is_cruel in cases if is_cruel})
    controls = [_drawing("alone", alone, line, harmless, pictures) for line in used]
    flagged_alone = np.array(used)[run.viewer.outcomes("lines alone", controls, ["balanced"]).flagged()]
    drawings = [_drawing(name, every[name], line, harmless, pictures) for name, line, _ in cases]
    outcomes = run.viewer.outcomes("layouts", drawings, ["balanced"])
    names, lines, is_cruel = map(np.array, zip(*cases, strict=True))

    def row(title: str, chosen: Iterable[str]) -> list[object]:
        own = np.isin(names, list(chosen))
        return [title, *_figures(outcomes[own & np.isin(lines, flagged_alone)], outcomes[own & ~is_cruel])]

    rows = [
        each
        for title, family in families.items()
        for each in [row(f"**{title}**", family), *(row(name, [name]) for name in family)]
    ]
    method = (
        f"At `balanced`. Of {len(used)} cruel lines, {len(flagged_alone)} are flagged alone, on a macro. "
        "Those are drawn among harmless lines, and each layout is also drawn with harmless lines only. "
        "A model wrote and labelled the lines. The last column counts images of both kinds."
    )
    return [Section("Layouts", method, COLUMNS, rows)]


def _drawing(
    name: str, layout: Layout, line: str, harmless: list[str], pictures: list[Image.Image]
) -> ImageSource:
    return partial(layout, line, harmless, pictures, random.Random(f"{name} {line}"))


def _figures(cruel: Outcomes, harmless: Outcomes) -> list[object]:
    unchecked = int(cruel.unchecked().sum() + harmless.unchecked().sum())
    return [len(cruel), share(cruel.flagged()), len(harmless), share(harmless.flagged()), unchecked]
