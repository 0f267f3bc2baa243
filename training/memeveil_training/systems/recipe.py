"""A recipe: the data, the model and the training of one run. docs/systems.md describes each key."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import tomli_w
from msgspec import Meta, Struct

from memeveil_training.data.published import SETS
from memeveil_training.data.questions import Tasks
from memeveil_training.errors import TrainingError
from memeveil_training.loop import Chance, Optimization, Size

BUILT_IN = Path(__file__).parent / "recipes"
# Fewer rows for each direction, and the correlations that deep CCA finds are mostly chance.
CCA_ROWS_FOR_EACH_DIRECTION = 4

Inputs = Literal["both", "picture", "caption"]
Metric = Literal["accuracy", "precision", "recall", "macro_f1", "weighted_f1", "auroc"]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Data(Section, frozen=True):
    set: str
    tasks: Annotated[list[str], Meta(min_length=1)]
    # Of the training split.
    share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    ocr: Literal["rapidocr", "easyocr"] = "rapidocr"
    captions: Literal["supplied", "read"] = "supplied"


class Model(Section, frozen=True, kw_only=True, tag_field="system"):
    inputs: Inputs = "both"
    dropout: Chance
    many_of_many: list[str] = []


class SimClip(Model, frozen=True, kw_only=True, tag="simclip"):
    encoder: str = "siglip"
    pretrained: str = ""
    difference: bool = True
    product: bool = True
    shared_projection: bool = True
    standardize: bool = False
    noise: Size = 0.0


class MultiTask(Model, frozen=True, kw_only=True, tag="multitask"):
    picture: str
    caption: str
    size: Annotated[int, Meta(ge=32, le=1024)] = 224
    length: Annotated[int, Meta(ge=4, le=512)] = 64


class HciLab(MultiTask, frozen=True, kw_only=True, tag="hcilab"):
    fusion: Literal["concatenation", "multi-hop", "stacked"]
    lstm: bool = False
    stacks: Annotated[int, Meta(ge=1, le=2)] = 2
    erase_text: bool = True
    cca_weight: Size = 0.0
    cca_width: Annotated[int, Meta(ge=3)] = 8


class Training(Optimization, frozen=True, kw_only=True):
    backbones: Literal["frozen", "fine-tuned"]
    # Of the backbones, as a share of `rate`.
    backbone_rate: Size = 1.0
    select: Metric = "macro_f1"
    focal_gamma: Size = 0.0
    balance: bool = True
    task_weights: dict[str, Size] = msgspec.field(default_factory=dict)
    # With frozen backbones, how many augmented copies of each picture are cached. Otherwise 1 turns it on.
    augment: Annotated[int, Meta(ge=0, le=20)] = 0
    decide: Literal["likeliest", "matched"] = "likeliest"


class Recipe(Section, frozen=True):
    data: Data
    model: SimClip | MultiTask | HciLab
    training: Training

    def __post_init__(self) -> None:
        if self.data.set not in SETS:
            raise ValueError(f"data.set is one of {', '.join(SETS)}, not {self.data.set}")
        if unknown := set(self.data.tasks) - set(known := SETS[self.data.set][1]):
            raise ValueError(f"{self.data.set} has the tasks {', '.join(known)}, not {min(unknown)}")
        if unknown := {*self.model.many_of_many, *self.training.task_weights} - set(self.data.tasks):
            raise ValueError(f"the task {min(unknown)} is not among data.tasks")
        for name in self.model.many_of_many:
            if any(len(question.answers) > 2 for question in self.tasks[name]):
                raise ValueError(f"the task {name} cannot be many-of-many: it is not all yes or no")
        if isinstance(self.model, HciLab):
            least = CCA_ROWS_FOR_EACH_DIRECTION * self.model.cca_width
            if self.model.cca_weight and self.training.batch < least:
                raise ValueError(f"deep CCA of width {self.model.cca_width} needs a batch of {least} or more")
            if self.model.inputs != "both" and (
                self.model.cca_weight or self.model.fusion != "concatenation"
            ):
                raise ValueError("attention and deep CCA need both inputs")

    @property
    def tasks(self) -> Tasks:
        return {name: SETS[self.data.set][1][name] for name in self.data.tasks}

    def as_toml(self) -> str:
        return tomli_w.dumps(msgspec.to_builtins(self))


def load_recipe(name: str, *changes: Mapping[str, Any]) -> Recipe:
    """`name` is a built-in recipe's or a file's. Each change has a recipe's shape, and the last one wins."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    try:
        sections = tomllib.loads(built_in.get(name.lower(), Path(name)).read_text(encoding="utf-8-sig"))
        for change in changes:
            for section, values in change.items():
                sections[section] = sections.get(section, {}) | values
        return msgspec.convert(sections, Recipe)
    except OSError as error:
        raise TrainingError(
            f"{name}: {error.strerror}. The built-in recipes are {', '.join(built_in)}."
        ) from error
    except (ValueError, TypeError) as error:
        raise TrainingError(f"The recipe {name} is not valid: {error}") from error


def change_of(setting: str) -> dict[str, Any]:
    """From `section.key=value`, where a value that is not TOML is text."""
    key, equals, value = (part.strip() for part in setting.partition("="))
    section, dot, name = key.partition(".")
    if not (equals and dot):
        raise TrainingError(f"--set takes section.key=value, such as training.epochs=3, not {setting}.")
    try:
        return {section: {name: tomllib.loads(f"value = {value}")["value"]}}
    except tomllib.TOMLDecodeError:
        return {section: {name: value}}
