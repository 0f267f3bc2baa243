"""The pretrained models under each system, as torch modules and as a pack's stages."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from memeveil.models.manifest import Stage
from memeveil.models.pack import fingerprint
from memeveil_training.errors import TrainingError
from memeveil_training.export.tower import Side, Tower, export_tower
from memeveil_training.systems.recipe import HciLab, MultiTask, SimClip

# Raise it when a change to a tower outdates its cached export.
VERSION = 1


@dataclass(frozen=True)
class Backbone:
    side: Side
    kind: Literal["siglip", "open_clip", "convolutional", "transformer", "words"]
    name: str = ""
    pretrained: str = ""
    # Pixels or tokens. A CLIP model has its own.
    size: int = 0
    pooled: bool = True
    erase_text: bool = False

    def load(self, folder: Path) -> Tower:
        """A tokenizer that no hub holds is written to `folder`."""
        try:
            return self._load(folder)
        except (OSError, RuntimeError, ValueError) as error:
            raise TrainingError(
                f"The {self.side} backbone {self.name or self.kind} could not be loaded: {error}\n"
                "Check its name and the network, or name another in the recipe."
            ) from error

    def exported(self, cache: Path) -> tuple[Stage, Path]:
        """Its stage as it was published, and the folder with the stage's files."""
        local = [Path(each.removeprefix("local-dir:")) for each in (self.name, self.pretrained) if each]
        changed = [
            path.stat().st_mtime_ns for each in local for path in [each, *each.glob("*")] if path.exists()
        ]
        folder = cache / "backbones" / fingerprint(VERSION, self, changed)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not (entry := folder / "stage.json").exists():
                (draft := folder / "draft").write_bytes(
                    msgspec.json.encode(export_tower(self.load(folder), folder))
                )
                shutil.move(draft, entry)
        return msgspec.json.decode(entry.read_bytes(), type=Stage), folder

    def _load(self, folder: Path) -> Tower:
        # Each needs libraries that the others do not.
        if self.kind == "siglip":
            from memeveil_training.export.siglip import siglip_tower

            return siglip_tower(self.side)
        if self.kind == "open_clip":
            from memeveil_training.export.open_clip import open_clip_tower

            return open_clip_tower(self.side, self.name, self.pretrained, folder)
        from memeveil_training.export import encoders

        if self.kind == "convolutional":
            return encoders.convolutional_tower(self.name, self.size, self.pooled, self.erase_text)
        return encoders.text_tower(self.name, self.size, self.pooled, self.kind == "words", folder)


def backbones_of(model: SimClip | MultiTask) -> list[Backbone]:
    if isinstance(model, SimClip):
        sides: list[Side] = ["picture", "caption"]
        both = [
            Backbone(side, "siglip")
            if model.encoder == "siglip"
            else Backbone(side, "open_clip", model.encoder, model.pretrained)
            for side in sides
        ]
    elif isinstance(model, HciLab):
        both = [
            Backbone("picture", "convolutional", model.picture, "", model.size, False, model.erase_text),
            Backbone(
                "caption", "words" if model.lstm else "transformer", model.caption, "", model.length, False
            ),
        ]
    else:
        both = [
            Backbone("picture", "convolutional", model.picture, size=model.size),
            Backbone("caption", "transformer", model.caption, size=model.length),
        ]
    return [backbone for backbone in both if model.inputs in ("both", backbone.side)]
