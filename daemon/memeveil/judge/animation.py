"""An animated GIF, PNG, WebP or AVIF as a clip."""

from collections.abc import Collection, Iterator

from PIL import Image, ImageSequence

from memeveil.judge import limits
from memeveil.judge.effort import Effort
from memeveil.judge.errors import Unjudgeable


class Animation:
    def __init__(self, image: Image.Image, count: int, effort: Effort) -> None:
        self._image, self._count, self.size = image, count, image.size
        if count > limits.MAX_ANIMATION_FRAMES:
            raise Unjudgeable(
                "too_large", f"{count} frames is past the limit of {limits.MAX_ANIMATION_FRAMES}"
            )
        self._require_within_limits()
        effort.add(animation_pixels=count * image.width * image.height)

    def samples(self) -> Iterator[tuple[int, Image.Image, float]]:
        for index, frame in enumerate(ImageSequence.Iterator(self._image)):
            self._require_within_limits()  # For each frame, since a GIF may grow.
            frame.load()  # A WebP tells a frame's duration only then.
            yield index, frame, frame.info.get("duration", 0)

    def frames(self, indices: Collection[int]) -> Iterator[Image.Image]:
        for index in sorted(indices):
            self._image.seek(index)
            yield self._image

    def _require_within_limits(self) -> None:
        pixels = self._image.width * self._image.height
        if self._count * pixels > limits.MAX_ANIMATION_PIXELS or pixels > limits.MAX_PIXELS_OF["animation"]:
            each, in_all = limits.MAX_PIXELS_OF["animation"] // 10**6, limits.MAX_ANIMATION_PIXELS // 10**6
            raise Unjudgeable(
                "too_large", f"its frames are past the limit of {each} megapixels, or {in_all} in all"
            )
