"""A training picture as a backbone gets it: its text erased first, and then perhaps augmented."""

import threading
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image

from memeveil.models.erase import erase_text
from memeveil.models.manifest import Ocr, Pixels
from memeveil.models.preprocess import StageInputs
from memeveil_training.data.example import stable_share
from memeveil_training.features import Features, first_frame

# torchvision draws from torch's one generator.
_drawing = threading.Lock()


class Pictures:
    def __init__(self, paths: list[Path], reads: Pixels, ocr: Ocr, features: Features) -> None:
        self._size = reads.size
        self._regions = (
            dict(zip(paths, features.regions(ocr, paths), strict=True)) if reads.erase_text else {}
        )

    def plain(self, path: Path) -> StageInputs:
        material = StageInputs(first_frame(path))
        return replace(material, regions=self._regions[path]) if self._regions else material

    def augmented(self, path: Path, copy: object) -> StageInputs:
        """AutoAugment's ImageNet policy and a flip, the same for the same name and `copy`."""
        from torchvision.transforms import AutoAugment, RandomHorizontalFlip

        square = first_frame(path).resize((self._size,) * 2, Image.Resampling.BICUBIC)
        if self._regions:
            square = erase_text(square, self._regions[path])
        with _drawing, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(stable_share(f"{copy} {path.name}") * 2**48))
            return StageInputs(AutoAugment()(RandomHorizontalFlip()(square)))
