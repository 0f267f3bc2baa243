"""The locator's training crops: real images with the detector's boxes, and lettering drawn over them."""

import random
import string
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw

from memeveil.judge.ocr.lines import size_of
from memeveil.judge.ocr.locating import CELL, SCALE_FOR_TEXT_UNDER
from memeveil_training.data.lettering import BOLD, BUILT_INTO_PILLOW, CHINESE, PLAIN, font

SIDE = 160
# The corpus is nearly all Latin, and a caption that is not found cannot be reported as unread.
OTHER_SCRIPTS = {
    "DejaVuSans": [(0x410, 0x44F), (0x3B1, 0x3C9), (0x5D0, 0x5EA), (0xFE8F, 0xFEF4), (0x10D0, 0x10F0)],
    "DejaVuSans-Bold": [(0x410, 0x42F), (0x5D0, 0x5EA), (0xFE8F, 0xFEF4), (0xE94, 0xEAE)],
    CHINESE: [(0x4E00, 0x9FA5), (0x3041, 0x3093), (0xAC00, 0xD7A3)],
}
LATIN_FONTS = (*BOLD, *PLAIN, BUILT_INTO_PILLOW, "DejaVuSerif-Italic", "STIXGeneralItalic", "cmr10", "cmss10")
LETTERINGS, DRAWN_SIZE = 800, 40
# In pixels: the heights of drawn lines' boxes.
LOWEST, HIGHEST = 8, 130


@dataclass(frozen=True)
class Labelled:
    pixels: np.ndarray
    quads: np.ndarray


class Crops:
    def __init__(self, images: Sequence[Labelled]) -> None:
        self._images, rng = images, random.Random(0)
        self._letterings = [_lettering(rng) for _ in range(LETTERINGS)]

    def draw(self, rng: random.Random) -> tuple[np.ndarray, np.ndarray]:
        """Gives a crop, and the map that the locator should make of it."""
        pixels, quads = _cropped(rng.choice(self._images), rng)
        if rng.random() < 0.5:
            quads = [*quads, _write(pixels, rng.choice(self._letterings), rng)]
        if rng.random() < 0.2:
            pixels = cv2.convertScaleAbs(pixels, alpha=(kept := rng.uniform(0.2, 0.8)))
            pixels += np.uint8(rng.uniform(0, 254 * (1 - kept)))
        if rng.random() < 0.3:
            file = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 90)])[1]
            pixels = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
        pixels = 255 - pixels if rng.random() < 0.15 else pixels
        return pixels[..., rng.sample(range(3), 3)], text_map(quads, pixels.shape[:2])


def text_map(quads: Sequence[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Gives, for each layer and cell, the share of the cell that such text covers."""
    fine = np.zeros((len(SCALE_FOR_TEXT_UNDER), shape[0] // 2, shape[1] // 2), np.uint8)
    for quad in quads:
        for layer, under in zip(fine, SCALE_FOR_TEXT_UNDER, strict=True):
            if min(size_of(quad)) < under:
                cv2.fillConvexPoly(layer, (quad / 2).round().astype(np.int32), [255])
    cells = shape[1] // CELL, shape[0] // CELL
    return np.stack([cv2.resize(each, cells, interpolation=cv2.INTER_AREA) for each in fine]) / np.float32(
        255
    )


def _cropped(image: Labelled, rng: random.Random) -> tuple[np.ndarray, list[np.ndarray]]:
    height, width = image.pixels.shape[:2]
    centre = [rng.uniform(0.1, 0.9) * side for side in (width, height)]
    transform = _placing(centre, (SIDE / 2, SIDE / 2), 2 ** rng.uniform(-0.5, 0.5), rng)
    pixels = cv2.warpAffine(image.pixels, transform, (SIDE, SIDE), borderValue=_colour(rng))
    quads = image.quads @ transform[:, :2].T + transform[:, 2]
    return pixels, list(quads[((quads.max(axis=1) > 0) & (quads.min(axis=1) < SIDE)).all(axis=1)])


def _placing(point: Sequence[float], at: Sequence[float], scale: float, rng: random.Random) -> np.ndarray:
    """Makes the affine transform that puts `point` at `at`, scaled, and at times turned or mirrored."""
    degrees = rng.choices([0, 90 * rng.randint(1, 3), rng.uniform(0, 360)], [6, 2, 2])[0]
    linear = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] * [rng.choices([1, -1], [4, 1])[0], 1]
    return np.column_stack([linear, np.subtract(at, linear @ point)])


def _lettering(rng: random.Random) -> np.ndarray:
    """Draws random words, with about the margin that the detector gives a line."""
    if rng.random() < 0.35:
        name = rng.choice(list(OTHER_SCRIPTS))
        first, last = rng.choice(OTHER_SCRIPTS[name])
        letters = "".join(map(chr, range(first, last + 1)))
    else:
        name, letters = rng.choice(LATIN_FONTS), rng.choice([string.ascii_lowercase, string.ascii_uppercase])
    words = " ".join("".join(rng.choices(letters, k=rng.randint(2, 7))) for _ in range(rng.randint(1, 4)))
    face, margin = font(name, DRAWN_SIZE), DRAWN_SIZE // 6
    left, top, right, bottom = face.getbbox(words)
    mask = Image.new("L", (int(right - left) + 2 * margin, int(bottom - top) + 2 * margin))
    ImageDraw.Draw(mask).text((margin - left, margin - top), words, 255, face)
    return np.asarray(mask)


def _write(pixels: np.ndarray, lettering: np.ndarray, rng: random.Random) -> np.ndarray:
    """Paints the lettering on the crop, stark or faint, and gives its corners."""
    height = round(LOWEST * (HIGHEST / LOWEST) ** rng.random() ** 1.4)
    width = max(1, round(lettering.shape[1] * height / len(lettering) * rng.uniform(0.65, 1.2)))
    mask = cv2.resize(lettering, (width, height), interpolation=cv2.INTER_AREA)
    at = rng.uniform(0, SIDE), rng.uniform(0, SIDE)
    transform = _placing((rng.uniform(0, width), height / 2), at, 1, rng)
    mask = cv2.warpAffine(mask, transform, (SIDE, SIDE))
    ground = np.array(cv2.mean(pixels, mask)[:3])
    inks = [_colour(rng) for _ in range(3)] + [(0, 0, 0), (255, 255, 255)]
    ink = max(rng.sample(inks, 3), key=lambda each: float(np.abs(each - ground).mean()))
    layers = [(mask, ink)]
    if height > 16 and rng.random() < 0.25:
        outline = cv2.dilate(mask, np.ones((height // 16 * 2 + 1,) * 2, np.uint8))
        layers.insert(0, (outline, (255 - ink[0], 255 - ink[1], 255 - ink[2])))
    # Faint lettering on a busy ground cannot be read by anyone.
    faintest = min(1, 0.12 + float(cv2.meanStdDev(pixels, mask=mask)[1].mean()) / 60)
    opacity = rng.uniform(faintest, 1) ** 0.5 if rng.random() < 0.7 else faintest
    for shape, colour in layers:
        share = shape * np.float32(opacity / 255)
        pixels[:] = cv2.blendLinear(
            np.asarray(Image.new("RGB", (SIDE, SIDE), colour)), pixels, share, 1 - share
        )
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    return np.asarray(corners @ transform[:, :2].T + transform[:, 2])


def _colour(rng: random.Random) -> tuple[int, int, int]:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)
