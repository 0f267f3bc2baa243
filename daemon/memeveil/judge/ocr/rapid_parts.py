"""The one part of RapidOCR that we use, without the rest of it.

Its packages import a downloader and parse every list of models, which is a quarter of the daemon's start.
This leans on the layout of the one version that is pinned.
"""

import importlib.util
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

_PACKAGE = "rapidocr.ch_ppocr_det"
if _PACKAGE not in sys.modules and (_spec := importlib.util.find_spec(_PACKAGE)):
    sys.modules[_PACKAGE] = importlib.util.module_from_spec(_spec)  # Registered, and never run.
# The downloader also comes in with a class that draws results.
_DRAWING = "rapidocr.utils.vis_res"
_stand_in: Any = SimpleNamespace(VisRes=None)
sys.modules.setdefault(_DRAWING, _stand_in)

from rapidocr.ch_ppocr_det.utils import DBPostProcess  # noqa: E402

if sys.modules[_DRAWING] is _stand_in:
    del sys.modules[_DRAWING]

__all__ = ["DBPostProcess", "as_input"]


def as_input(pixels: np.ndarray) -> np.ndarray:
    """Turns RGB pixels into a batch of one, as its models take it."""
    blue_first = pixels[:, :, ::-1].transpose(2, 0, 1)[None]
    return np.ascontiguousarray(blue_first, np.float32) / 127.5 - 1
