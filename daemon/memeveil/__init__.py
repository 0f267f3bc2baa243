"""Blurs harmful memes in the browser, with nothing leaving the computer."""

import os
import sys

# Both libraries read these on import, and would otherwise report usage to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# OpenCV 4 and 5 have different calls for this, and both read the variable.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")

if sys.platform == "win32":
    # The package msvc-runtime puts the C++ runtime there. ONNX Runtime needs it, and Windows may lack it.
    os.add_dll_directory(sys.prefix)
