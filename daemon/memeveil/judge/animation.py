"""Picks the few frames of an animation that stand for all of it."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageSequence

from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable

MOST_FRAMES = 6
SKETCH_SIZE = (64, 64)
# Frames whose sketches differ by less than this, as a root mean square of grey levels, count as one.
SAME_FRAME = 2.5


def distinct_frames(image: Image.Image) -> Iterator[Image.Image]:
    """Takes the first frame, then again and again the one least like those taken."""
    count: int = getattr(image, "n_frames")  # noqa: B009 - only the animated plugins declare it
    if count > limits.MAX_ANIMATION_FRAMES:
        raise Unjudgeable("too_large", f"{count} frames is past the limit of {limits.MAX_ANIMATION_FRAMES}")
    sketches = np.stack([_sketch(frame, count) for frame in ImageSequence.Iterator(image)])
    taken = [0]
    distance = np.full(len(sketches), np.inf)
    while len(taken) < MOST_FRAMES:
        distance = np.minimum(distance, np.sqrt(((sketches - sketches[taken[-1]]) ** 2).mean(axis=1)))
        if distance.max() < SAME_FRAME:
            break
        taken.append(int(distance.argmax()))
    for index in sorted(taken):
        image.seek(index)
        yield image.copy()


def _sketch(frame: Image.Image, count: int) -> np.ndarray:
    # For each frame, since a GIF may grow.
    if count * frame.width * frame.height > limits.MAX_ANIMATION_PIXELS:
        raise Unjudgeable(
            "too_large", f"its frames hold more than {limits.MAX_ANIMATION_PIXELS // 10**6} megapixels in all"
        )
    small = frame.convert("RGBA").resize(SKETCH_SIZE, Image.Resampling.BOX)
    on_grey = Image.alpha_composite(Image.new("RGBA", SKETCH_SIZE, "grey"), small)
    return np.asarray(on_grey.convert("L"), np.float32).ravel()
