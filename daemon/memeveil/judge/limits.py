"""What the judge accepts. Past a limit an image is refused, never passed."""

MAX_BYTES = 64 * 2**20
MAX_PIXELS = 120_000_000
# JPEG's own limit. It also bounds the aspect ratio.
MAX_SIDE = 65_535
MAX_UPLOAD_FRAMES = 8
MAX_ANIMATION_FRAMES = 5_000
MAX_ANIMATION_PIXELS = 1_000_000_000
MAX_TEXT_BOXES = 2_000
MAX_CAPTION = 60_000
# In the units of effort.py.
MAX_EFFORT = 200
