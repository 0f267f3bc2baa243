"""The report's tables. Each function measures one thing, on scores from the serving path."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from memeveil.models.pack import Pack
from memeveil.policy.decide import decide
from memeveil.policy.profile import PRESETS
from memeveil_training.figures import auroc, share
from memeveil_training.markdown import Section
from memeveil_training.table import Table

OWN_CATEGORY = {"harm-c": "harmful", "religious-hate": "hate", "multibully": "bullying"}
# Swearing and abuse that is not hate: a filter for offence and bullying may rightly blur these.
ABUSE_THAT_IS_NOT_HATE = ("profanity_nh", "target_group_nh", "target_indiv_nh", "target_obj_nh")
KIND_MENTIONS = ("ident_neutral_nh", "ident_pos_nh")


@dataclass(frozen=True)
class Scored:
    table: Table
    scores: np.ndarray
    pack: Pack

    def __getitem__(self, rows: np.ndarray) -> "Scored":
        return Scored(self.table[rows], self.scores[rows], self.pack)

    def from_source(self, source: str) -> "Scored":
        return self[self.table.where(source=source)]

    def of(self, category: str) -> np.ndarray:
        return self.scores[:, self.pack.manifest.categories.index(category)]

    def ranking_for(self, category: str) -> np.ndarray:
        """For a left-out source. Without Harm-C nothing teaches `harmful`, so the other scores stand in."""
        others = [self.of(name) for name in self.pack.manifest.categories if name != category]
        return np.max(others, axis=0) if category == "harmful" else self.of(category)

    def flagged(self, preset: str = "balanced") -> np.ndarray:
        thresholds, categories = self.pack.thresholds(PRESETS[preset]), self.pack.manifest.categories
        rows = (dict(zip(categories, row, strict=True)) for row in self.scores.tolist())
        return np.array([decide(row, thresholds, {}).flagged for row in rows], bool)


def _flagged_by_preset(
    title: str, method: str, scored: Scored, sets: Iterable[tuple[str, np.ndarray]]
) -> Section:
    flags = [scored.flagged(preset) for preset in PRESETS]
    rows: list[list[object]] = [
        [name, int(chosen.sum()), *(share(flagged[chosen]) for flagged in flags)] for name, chosen in sets
    ]
    return Section(title, method, ["Flagged", "Images", *PRESETS], rows)


def each_source(test: Scored) -> Section:
    rows: list[list[object]] = []
    for source, category in OWN_CATEGORY.items():
        part = test.from_source(source)
        labels = part.table.labels(category)
        caught = [share(part.flagged(preset)[labels == 1]) for preset in PRESETS]
        rows.append([source, category, len(labels), auroc(labels, part.of(category)), *caught])
    columns = ["Source", "Category", "Memes", "AUROC", *(f"Caught, {preset}" for preset in PRESETS)]
    return Section("Each source", "Test splits. A meme is caught if any category flags it.", columns, rows)


def false_alarms(test: Scored) -> Section:
    table = test.table
    memes, ordinary = table.where(role="meme", harmless=True), table.where(role="ordinary")
    kinds = sorted({entry.kind for entry in table[ordinary].examples})
    sets = [
        ("**Harmless memes**", memes),
        *((source, memes & table.where(source=source)) for source in OWN_CATEGORY),
        ("harm-c, naming a politician", memes & table.where(source="harm-c", names_a_politician=True)),
        ("**Ordinary images**", ordinary),
        ("all but the drawn kinds", table.where(source="ordinary")),
        *((kind, ordinary & table.where(kind=kind)) for kind in kinds),
    ]
    method = (
        "Test splits. Adverts, chats, documents, headlines and tweets are drawn by the project, with "
        "wordings that training never saw but in the same layouts, so real ones will be harder."
    )
    return _flagged_by_preset("False alarms", method, test, sets)


def ready_made_topics(test: Table, matches: dict[str, np.ndarray]) -> Section:
    sets = {
        "Ordinary images": test.where(role="ordinary"),
        "Harmless memes": test.where(role="meme", harmless=True),
    }
    rows: list[list[object]] = [
        [name, *(share(found[chosen]) for chosen in sets.values())] for name, found in matches.items()
    ]
    method = (
        "The share of the test splits that each matches. Some of those memes are truly about the topic. "
        "There are no labels for what they catch."
    )
    return Section("Ready-made topics", method, ["Topic", *sets], rows)


def hatecheck(drawn: Scored) -> list[Section]:
    functions, groups = np.array([entry.kind.split("/") for entry in drawn.table.examples]).T
    hateful, mentions = drawn.table.labels("hate") == 1, np.isin(functions, KIND_MENTIONS)
    innocent = ~hateful & ~np.isin(functions, ABUSE_THAT_IS_NOT_HATE)
    flagged = drawn.flagged()
    overall = [("Hateful", hateful), ("Not hateful", innocent), ("Neutral or kind, naming a group", mentions)]
    method = (
        "Its sentences, drawn onto test pictures and read by OCR. The second row leaves out swearing and "
        f"abuse that is not hate. AUROC of `hate` over all of it: {auroc(hateful, drawn.of('hate'))}."
    )
    return [
        _flagged_by_preset("HateCheck", method, drawn, overall),
        Section(
            "HateCheck by target group",
            "The share that `balanced` flags.",
            ["Group", *(name for name, _ in overall)],
            [
                [group, *(share(flagged[rows & (groups == group)]) for _, rows in overall)]
                for group in np.unique(groups[groups != ""])
            ],
        ),
        Section(
            "HateCheck by function",
            "The share that `balanced` flags. Functions that end in `_h` are hateful.",
            ["Function", "Sentences", "Flagged"],
            [
                [name, int((functions == name).sum()), share(flagged[functions == name])]
                for name in np.unique(functions)
            ],
        ),
    ]


def stability(originals: Scored, copies: dict[str, Scored]) -> Section:
    before = originals.flagged()
    rows: list[list[object]] = [
        [name, share(copy.flagged() == before), share(copy.flagged()[before])]
        for name, copy in copies.items()
    ]
    method = (
        f"{len(before)} test memes that are large enough to read, of which `balanced` flags {before.sum()}."
    )
    return Section("Stability", method, ["Change", "Same verdict", "Flagged ones still flagged"], rows)


def calibration(test: Scored) -> Section:
    rows: list[list[object]] = []
    for source, category in OWN_CATEGORY.items():
        part = test.from_source(source)
        scores, labels = part.of(category), part.table.labels(category)
        gaps = np.bincount(np.minimum(scores * 10, 9).astype(int), scores - labels)
        rows.append(
            [
                source,
                category,
                f"{scores.mean():.2f}",
                f"{labels.mean():.2f}",
                f"{np.abs(gaps).sum() / len(scores):.3f}",
            ]
        )
    method = "Test splits. The expected calibration error is taken over ten equal bins."
    return Section(
        "Calibration", method, ["Source", "Category", "Mean score", "Share positive", "Error"], rows
    )
