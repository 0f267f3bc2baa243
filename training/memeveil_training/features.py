"""Captions and embeddings from the daemon's own decode, OCR and stages, cached by content."""

import hashlib
import io
import os
import random
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image
from rich.progress import track

from memeveil.judge.decode import decode
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.ocr import Reader
from memeveil.judge.stages import Material, StageRunner
from memeveil.models.manifest import Ocr, Stage
from memeveil.models.pack import fingerprint
from memeveil.models.resources import reuse_freed_memory
from memeveil.models.shelf import RECIPE, Shelf, variant_of
from memeveil.models.sources import checksum

# Raise it when a change to decoding, OCR or preprocessing outdates what is cached.
VERSION = 1

Item = TypeVar("Item", Path, str)


class Features:
    """Every result is saved as it comes, so a stopped run goes on where it was."""

    def __init__(self, cache: Path, pack_folder: Path, variant: str | None = None) -> None:
        """With no `variant` it takes the quantization that the daemon would choose on this computer."""
        cache.mkdir(parents=True, exist_ok=True)
        self.pack_folder = pack_folder
        self._shelf = Shelf(cache / "models" / (variant or ""), variant)
        reuse_freed_memory()
        self._db = sqlite3.connect(cache / "features.sqlite", timeout=60, isolation_level=None)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS feature (stage, content, value, PRIMARY KEY (stage, content))"
        )

    def runner(self, stage: Stage) -> StageRunner:
        return StageRunner(stage, self.pack_folder, self._shelf, threads=1)

    def variant_of(self, stage: Stage) -> str:
        return variant_of(self._shelf.model_for(stage, self.pack_folder))

    def captions(self, ocr: Ocr, paths: Sequence[Path]) -> list[str]:
        def start() -> Callable[[Path], bytes]:
            reader = Reader(ocr, self.pack_folder, threads=1)
            return lambda path: reader.read(image := first_frame(path), reader.find(image)).encode()

        return [text.decode() for text in self._cached("captions", fingerprint(VERSION, ocr), paths, start)]

    def regions(self, ocr: Ocr, paths: Sequence[Path]) -> list[np.ndarray]:
        def start() -> Callable[[Path], np.ndarray]:
            reader = Reader(ocr, self.pack_folder, threads=1)
            return lambda path: reader.find(first_frame(path))

        return self.arrays("text regions", fingerprint(VERSION, "regions", ocr), paths, start)

    def of_pictures(
        self,
        stage: Stage,
        paths: Sequence[Path],
        material: Callable[[Path], Material] = lambda path: Material(first_frame(path)),
        variation: object = None,
    ) -> np.ndarray:
        """`variation` names what another `material` does to an image."""
        return np.concatenate(self._outputs(stage, paths, material, variation))

    def of_texts(self, stage: Stage, texts: Sequence[str]) -> list[np.ndarray]:
        """One array for each text, with a row for each of its windows."""
        return self._outputs(stage, texts, lambda text: Material(caption=text))

    def arrays(
        self, title: str, key: str, items: Sequence[Item], start: Callable[[], Callable[[Item], np.ndarray]]
    ) -> list[np.ndarray]:
        """`start` is called only if something is missing, and returns what computes one item."""

        def start_saving() -> Callable[[Item], bytes]:
            compute = start()

            def saved(item: Item) -> bytes:
                np.save(buffer := io.BytesIO(), compute(item))
                return buffer.getvalue()

            return saved

        return [np.load(io.BytesIO(value)) for value in self._cached(title, key, items, start_saving)]

    def _outputs(
        self,
        stage: Stage,
        items: Sequence[Item],
        material: Callable[[Item], Material],
        variation: object = None,
    ) -> list[np.ndarray]:
        def start() -> Callable[[Item], np.ndarray]:
            runner = self.runner(stage)
            return lambda item: runner.run(material(item))

        key = fingerprint(VERSION, RECIPE, stage, self.variant_of(stage), variation)
        return self.arrays(stage.name, key, items, start)

    def _cached(
        self, title: str, stage: str, items: Sequence[Item], start: Callable[[], Callable[[Item], bytes]]
    ) -> list[bytes]:
        keys = [
            checksum(item) if isinstance(item, Path) else hashlib.sha256(item.encode()).hexdigest()
            for item in items
        ]
        known = dict(self._db.execute("SELECT content, value FROM feature WHERE stage = ?", [stage]))
        missing = [
            (key, item) for key, item in dict(zip(keys, items, strict=True)).items() if key not in known
        ]
        if missing:
            # Shuffled, so that any part of an unfinished cache is a fair sample.
            random.Random(0).shuffle(missing)
            # One image on each core is faster than all cores on one image.
            pool = ThreadPoolExecutor(os.cpu_count())
            try:
                values = track(pool.map(start(), (item for _, item in missing)), title, len(missing))
                for (key, _), value in zip(missing, values, strict=True):
                    self._db.execute("REPLACE INTO feature VALUES (?, ?, ?)", [stage, key, value])
                    known[key] = value
            finally:
                pool.shutdown(cancel_futures=True)
        return [known[key] for key in keys]


def first_frame(path: Path) -> Image.Image:
    try:
        return decode(path.read_bytes())[0]
    except Unjudgeable as error:
        raise Unjudgeable(error.code, f"{path}: {error}") from error
