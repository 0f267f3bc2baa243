"""Reads captions with EasyOCR, for a pack that asks for it."""

import cv2
import numpy as np
from PIL import Image

from memeveil.models import runtime
from memeveil.models.errors import ModelError
from memeveil.models.manifest import EasyOcr


class EasyReader:
    def __init__(self, spec: EasyOcr) -> None:
        try:
            import easyocr
        except ModuleNotFoundError as error:
            raise ModelError(
                "This pack reads with EasyOCR. Run `pip install '.[easyocr]'` in memeveil's folder."
            ) from error
        try:
            on_gpu = runtime.accelerator() == runtime.CUDA
            self._reader = easyocr.Reader(spec.languages, gpu=on_gpu, verbose=False)
        except OSError as error:
            raise ModelError(
                f"EasyOCR could not download its weights ({error}). It needs the internet once, or the "
                "weights in a folder named `model` under EASYOCR_MODULE_PATH."
            ) from error

    def find(self, image: Image.Image) -> np.ndarray:
        [level], [tilted] = self._reader.detect(np.asarray(image), reformat=False)
        corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in level]
        return np.array([*corners, *tilted], np.float32).reshape(-1, 4, 2)

    def spell(self, pixels: np.ndarray, quad: np.ndarray) -> str:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return " ".join(self._reader.recognize(grey, [], [quad.tolist()], detail=0, reformat=False)).strip()
