"""The folder of models that were built on this computer."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from memeveil.models.errors import ModelError
from memeveil.models.manifest import Stage
from memeveil.models.pack import fingerprint
from memeveil.models.sources import fetch

# Raise it when a change to binding or quantization should rebuild what users already have.
RECIPE = 2


def needs_building(stage: Stage) -> bool:
    return stage.weights is not None or stage.quantize


@dataclass(frozen=True)
class Shelf:
    folder: Path
    variant: str | None = None
    announce: Callable[[str, float | None], None] = lambda _message, _share: None

    def find(self, stage: Stage) -> Path | None:
        return min(self.folder.glob(f"{self._stem(stage)}.{self.variant or '*'}.onnx"), default=None)

    def model_for(self, stage: Stage, pack_folder: Path) -> Path:
        if not needs_building(stage):
            return fetch(stage.graph, pack_folder)
        try:
            return self.find(stage) or self._build(stage, pack_folder)
        except OSError as error:
            raise ModelError(
                f"Could not write the models to {self.folder}: {error.strerror}. They need 2 GB while they "
                "are being built. Make room, or set MEMEVEIL_HOME to another folder."
            ) from error

    def _stem(self, stage: Stage) -> str:
        return (
            f"{stage.name}-{fingerprint(RECIPE, stage.graph, stage.weights, stage.adapter, stage.quantize)}"
        )

    def _build(self, stage: Stage, pack_folder: Path) -> Path:
        # The quantizers take a second and much memory to import, and only a first run needs them.
        from memeveil.models.build import build_stage

        scratch = self.folder / "scratch"
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if built_meanwhile := self.find(stage):
                return built_meanwhile
            if stage.weights:
                fetch(
                    stage.weights, pack_folder, partial(self.announce, f"Downloading the {stage.name} model")
                )
            self.announce(f"First run: tuning the {stage.name} model for this computer", None)
            scratch.mkdir(exist_ok=True)
            try:
                built = build_stage(stage, pack_folder, scratch, self.variant)
                with built.open("r+b") as file:
                    os.fsync(file.fileno())
                # The rename comes last, so an interrupted build leaves nothing that looks finished.
                return built.replace(self.folder / f"{self._stem(stage)}.{built.name}")
            finally:
                shutil.rmtree(scratch)
