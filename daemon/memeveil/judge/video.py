"""A video file as a clip, decoded in memory by the FFmpeg that comes with OpenCV. Its sound is ignored."""

import io
import os
from collections.abc import Collection, Iterator

import cv2
from PIL import Image

from memeveil.judge import limits
from memeveil.judge.effort import Effort
from memeveil.judge.errors import Unjudgeable

# No caption is shown for less than the time between two samples.
SAMPLE_MS = 125
THREADS = 2

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # It would print a line for each damaged packet.


class Video:
    def __init__(self, data: bytes, effort: Effort) -> None:
        self._data, self._effort = data, effort
        capture = self._open()
        self.size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        self._pixels = self.size[0] * self.size[1]
        if self._pixels > limits.MAX_VIDEO_FRAME_PIXELS:
            raise Unjudgeable("too_large", "its picture is past the limit of 4K for a video")
        # A recorder's WebM does not say how long it is, so the limits are checked as it plays too.
        self._stated, rate = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT))), capture.get(cv2.CAP_PROP_FPS)
        self._require_within_limits(self._stated, self._stated / rate if rate > 0 else 0)
        effort.add(video_pixels=self._stated * self._pixels)

    def samples(self) -> Iterator[tuple[int, Image.Image, float]]:
        capture, index, due = self._open(), 0, 0.0
        while capture.grab():
            shown_at = capture.get(cv2.CAP_PROP_POS_MSEC)
            self._require_within_limits(index, shown_at / 1000)
            self._effort.add(video_pixels=self._pixels * (index >= self._stated))
            if shown_at >= due or index == 0:
                due = shown_at + SAMPLE_MS
                yield index, _picture_of(capture), SAMPLE_MS
            index += 1
        if not index:
            raise Unjudgeable("damaged", "the video has no picture that can be decoded")

    def frames(self, indices: Collection[int]) -> Iterator[Image.Image]:
        """Plays it again, since seeking by number lands on another frame where the rate varies."""
        capture = self._open()
        for index in range(max(indices) + 1):
            capture.grab()
            if index in indices:
                yield _picture_of(capture)

    def _open(self) -> cv2.VideoCapture:
        # The capture reads from the stream for as long as it lives, and keeps no reference of its own.
        self._stream = io.BytesIO(self._data)
        capture = cv2.VideoCapture(self._stream, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, THREADS])  # type: ignore[call-overload]
        if not capture.isOpened():
            raise Unjudgeable("damaged", "the video is cut short or damaged, or has no picture")
        return capture  # type: ignore[no-any-return]

    def _require_within_limits(self, frames: int, seconds: float) -> None:
        if seconds > limits.MAX_VIDEO_SECONDS:
            raise Unjudgeable(
                "too_large", f"it is past the limit of {limits.MAX_VIDEO_SECONDS // 60} minutes"
            )
        if frames * self._pixels > limits.MAX_VIDEO_PIXELS or frames > limits.MAX_VIDEO_FRAMES:
            raise Unjudgeable("too_large", "it has more frames than three minutes of full HD")


def _picture_of(capture: cv2.VideoCapture) -> Image.Image:
    is_whole, pixels = capture.retrieve()
    if not is_whole:
        raise Unjudgeable("damaged", "a frame of the video cannot be decoded")
    return Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
