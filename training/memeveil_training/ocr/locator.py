"""The locator: a small network, distilled from the detector, that says where an image may have text."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from memeveil.judge.ocr.lines import size_of
from memeveil.judge.ocr.locating import SCALE_FOR_TEXT_UNDER
from memeveil.models.manifest import PackFile
from memeveil_training.export.graph import export_graph
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.features import Features, first_frame, side_by_side
from memeveil_training.loop import Optimization, optimize
from memeveil_training.ocr.crops import Crops, Labelled

STEPS = 5000
SETTINGS = Optimization(
    rate=8e-3, weight_decay=0.02, schedule="linear", warm_up=0.03, batch=24, epochs=1, device="cpu"
)
# A cell that text covers this much of counts as wholly text, or small print would never stand out.
ENOUGH_OF_A_CELL = 0.3
# In pixels. The detector often takes the subject of a photograph for one large letter.
LARGE = 80


def _layer(inputs: int, outputs: int, stride: int = 1, side: int = 3, dilation: int = 1) -> nn.Sequential:
    padding = 0 if side == stride else dilation
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Locator(nn.Module):
    """Takes the detector's input, for a thirtieth of its work. Gives the map's layers, in log-odds."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _layer(3, 16, 4, side=4), _layer(16, 32, 2), _layer(32, 32), _layer(32, 48, 2), _layer(48, 48)
        )
        self.coarse = nn.Sequential(
            _layer(48, 64, 2), _layer(64, 64), _layer(64, 48, dilation=2), nn.Upsample(scale_factor=2)
        )
        self.out = nn.Sequential(_layer(48, 32), nn.Conv2d(32, len(SCALE_FOR_TEXT_UNDER), 1))

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        log_odds: Tensor = self.out(fine + self.coarse(fine))
        return log_odds


def fit_locator(paths: Sequence[Path], features: Features, steps: int = STEPS) -> Locator:
    """Needs no labels but the detector's own, so any images will do."""
    detector = features.engine(RAPID_OCR)

    def labelled(path: Path) -> Labelled:
        image = first_frame(path)
        scale = detector.overview_scale(image.size)
        seen = image.resize((round(scale * image.width), round(scale * image.height)))
        quads = detector.detect(image, scale) * scale
        is_text = [min(size) < LARGE or max(size) > 2 * min(size) for size in map(size_of, quads)]
        return Labelled(np.asarray(seen), quads[np.array(is_text, bool)])

    crops = Crops(side_by_side("finding text", labelled, paths))
    torch.manual_seed(SETTINGS.seed)
    model = Locator().to(memory_format=torch.channels_last)

    def loss_of(step: int, _epoch: int) -> Tensor:
        rng = random.Random(step)
        pixels, maps = map(np.stack, zip(*(crops.draw(rng) for _ in range(SETTINGS.batch)), strict=True))
        log_odds = model(torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1)
        wanted = (torch.from_numpy(maps) / ENOUGH_OF_A_CELL).clamp(max=1)
        return nn.functional.binary_cross_entropy_with_logits(log_odds, wanted)

    optimize(model, SETTINGS, lambda _epoch: range(steps), loss_of)
    locator: Locator = model.to(memory_format=torch.contiguous_format)
    return locator


def export_locator(model: Locator, folder: Path) -> PackFile:
    sides = {2: 32 * torch.export.Dim("rows", min=1), 3: 32 * torch.export.Dim("columns", min=1)}
    return export_graph(model, {"x": torch.zeros(1, 3, 64, 96)}, folder / "locator.onnx", None, [sides])
