"""Which image in a folder has which label: by a table named `labels`, or else by its subfolder."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from memeveil.files import is_system_file
from memeveil.moderation.tables import READERS, LabelError, Table, read_table
from memeveil.policy.decide import ALL_TOPICS, MARKED

FINE = "fine"
# Each category, with the labels that mean it.
MEANINGS = {
    FINE: ("fine", "ok", "safe", "harmless", "benign", "allow", "allowed", "no", "false", "0"),
    "harmful": ("harmful", "toxic", "unsafe", "block", "blocked", "yes", "true", "1"),
    "hate": ("hate", "hateful"),
    "bullying": ("bullying", "bully"),
    "offensive": ("offensive",),
}
LEAST_TO_TRAIN = 10
LEAST_OF_EACH = 5
MOST_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class Labelled:
    label: str
    # Where the label stands, for messages.
    place: str

    @property
    def is_fine(self) -> bool:
        return (_meaning(self.label) or _own_category(self.label)) == FINE


def read_labels(
    names: list[PurePosixPath], content_of: Callable[[PurePosixPath], bytes]
) -> dict[PurePosixPath, Labelled]:
    """Returns each labelled image's label. `names` are the folder's files, relative to it."""
    names = [name for name in names if not any(map(is_system_file, name.parts))]
    tables = [name for name in names if str(name).lower() in [f"labels{suffix}" for suffix in READERS]]
    if len(tables) > 1:
        raise LabelError(f"Keep only one of {' and '.join(map(str, tables))}.")
    if not tables:
        found = {
            name: Labelled(name.parts[0], f"the folder {name.parts[0]}") for name in names if name.parent.name
        }
        others = [name for name in names if not name.parent.name and name.stem.lower() == "labels"]
        if others and not any(_meaning(entry.label) for entry in found.values()):
            raise LabelError(f"{others[0]} cannot be read. Save it as one of: {', '.join(READERS)}.")
        if not found:
            raise LabelError("Put the images in subfolders named fine and harmful, or add a labels.csv.")
        return found
    try:
        table = read_table(tables[0].suffix.lower(), content_of(tables[0]))
    except LabelError as error:
        raise LabelError(f"{tables[0]}: {error}.") from error
    return _matched(table, names, str(tables[0]))


def harmful_or_not(labelled: dict[PurePosixPath, Labelled]) -> dict[PurePosixPath, bool]:
    meanings = {name: _meaning(entry.label) for name, entry in labelled.items()}
    _refuse(
        f"{entry.place}: {entry.label!r} is not a known label. Use fine or harmful."
        for name, entry in labelled.items()
        if meanings[name] is None
    )
    harmful = {name: meaning != FINE for name, meaning in meanings.items()}
    require_enough(list(harmful.values()))
    return harmful


def categories_to_train(labelled: dict[PurePosixPath, Labelled]) -> dict[PurePosixPath, str]:
    """Returns each image's category. An unknown label is a new one if it is common, and otherwise a slip."""
    found = {name: _meaning(entry.label) or _own_category(entry.label) for name, entry in labelled.items()}
    counts = Counter(found.values())
    _refuse(
        f"{entry.place}: {entry.label!r} is not a known label. One of your own is a word "
        f"in the letters a to z, with at least {LEAST_TO_TRAIN} images."
        for name, entry in labelled.items()
        if not found[name] or (found[name] not in MEANINGS and counts[found[name]] < LEAST_TO_TRAIN)
    )
    if FINE not in counts or len(counts) < 2:
        raise LabelError(
            f"It takes images labelled fine, and others. The labels are: {', '.join(counts) or 'none'}."
        )
    _refuse(
        f"It takes at least {LEAST_TO_TRAIN} images of each label, and {category} has {count}."
        for category, count in counts.items()
        if count < LEAST_TO_TRAIN
    )
    return found


def refuse_conflicts(images: list[tuple[str, str, bool]]) -> None:
    """Names each image that is both fine and harmful. Takes each one's name, content hash and harmfulness."""
    fine = {key: name for name, key, is_harmful in images if not is_harmful}
    _refuse(
        f"{fine[key]} is labelled fine and {name} harmful, but they are the same image."
        for name, key, is_harmful in images
        if is_harmful and key in fine
    )


def require_enough(harmful: list[bool]) -> None:
    if min(sum(harmful), len(harmful) - sum(harmful)) < LEAST_OF_EACH:
        raise LabelError(
            f"It takes at least {LEAST_OF_EACH} harmful and {LEAST_OF_EACH} fine images. "
            f"There are {sum(harmful)} and {len(harmful) - sum(harmful)}."
        )


def _meaning(label: str) -> str | None:
    word = re.sub(r"^([01])[.,]0+$", r"\1", label.lower())
    known = {name: category for category, names in MEANINGS.items() for name in names}
    denied = re.fullmatch(r"no[tn][\s_-]*(\w+)", word)
    if denied and denied[1] in known:
        return "harmful" if known[denied[1]] == FINE else FINE
    return known.get(word)


def _own_category(label: str) -> str:
    """Returns a label as a category's name, or "" if it cannot be one. "Not spam" means fine."""
    name = re.sub(r"[\s-]+", "_", label.lower())
    if re.match(r"no[tn]?_", name):
        return FINE
    return name if re.fullmatch(r"[a-z][a-z0-9_]*", name) and name not in (MARKED, ALL_TOPICS) else ""


def _matched(table: Table, names: list[PurePosixPath], title: str) -> dict[PurePosixPath, Labelled]:
    """Finds each row's file: by its path or only its name, in any letter case, where that leaves no doubt."""
    candidates: defaultdict[str, set[PurePosixPath]] = defaultdict(set)
    for name in names:
        for spelling in (str(name), name.name, name.stem):
            candidates[_folded(spelling)].add(name)
    known, found, problems = set(names), dict[PurePosixPath, Labelled](), []

    def files_named(text: str) -> set[PurePosixPath]:
        path = PurePosixPath(text.replace("\\", "/"))
        # A report names an archive's members, which are in a folder of its name once it is unpacked.
        spellings = _folded(str(path)), _folded(str(path)).replace(".zip/", "/")
        return (
            {path} if path in known else candidates.get(spellings[0]) or candidates.get(spellings[1], set())
        )

    for row in table.rows:
        place, matches = f"{title}, {row.place}", files_named(row.file)
        if not row.file or not row.label:
            problems.append(f"{place}: it has no {'label' if row.file else 'file'}.")
        elif len(matches) != 1:
            problems.append(
                f"{place}: {row.file} {'fits several files' if matches else 'is not in the folder'}."
            )
        elif (
            earlier := found.setdefault(min(matches), Labelled(row.label, place))
        ).label.lower() != row.label.lower():
            problems.append(f"{place}: {row.file} has another label in {earlier.place}.")
    problems += [
        f"{title}: {cause}, so the label of {text} was not read."
        for text, cause in table.strays
        if files_named(text) - found.keys() - {PurePosixPath(title)}
    ]
    _refuse(problems)
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _refuse(problems: Iterable[str]) -> None:
    """Raises LabelError with the first few problems, if there are any."""
    if distinct := list(dict.fromkeys(problems)):
        more = len(distinct) - MOST_PROBLEMS_NAMED
        raise LabelError("\n".join(distinct[:MOST_PROBLEMS_NAMED] + [f"And {more} more."] * (more > 0)))
