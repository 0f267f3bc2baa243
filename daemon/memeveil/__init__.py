"""Blurs harmful memes in the browser, with nothing leaving the computer."""

import os

# Both libraries read these on import, and would otherwise report usage to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
