"""The three parts of RapidOCR that we use, without the rest of it.

Its packages import a downloader and parse every list of models, which is a quarter of the daemon's start.
This leans on the layout of the one version that is pinned.
"""

import importlib.util
import sys

for _name in ("rapidocr.ch_ppocr_det", "rapidocr.ch_ppocr_rec", "rapidocr.utils.vis_res"):
    if _name not in sys.modules and (_spec := importlib.util.find_spec(_name)):
        sys.modules[_name] = importlib.util.module_from_spec(_spec)  # Registered, and never run.
vars(sys.modules["rapidocr.utils.vis_res"]).setdefault("VisRes", None)

from rapidocr.ch_ppocr_det.utils import DBPostProcess  # noqa: E402
from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode  # noqa: E402
from rapidocr.utils.process_img import get_rotate_crop_image  # noqa: E402

__all__ = ["CTCLabelDecode", "DBPostProcess", "get_rotate_crop_image"]
