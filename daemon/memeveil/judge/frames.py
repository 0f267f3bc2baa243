"""An image once its frames are decoded and read: all that its scores are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from memeveil.judge.layout.passages import Layout, Passage, distinct
from memeveil.judge.layout.subtitles import joined
from memeveil.models.preprocess import StageInputs


@dataclass(frozen=True, eq=False)
class ReadFrame:
    # Its own if it is a key frame, or else that of the last key frame before it.
    picture: Image.Image
    is_key: bool
    # Where its text is, as `StageInputs` has it.
    regions: np.ndarray
    layout: Layout
    # Why its caption is not understood, if it is not.
    unread: str

    def with_caption(self, caption: str) -> StageInputs:
        return StageInputs(self.picture, caption, self.regions)


@dataclass(frozen=True)
class ReadImage:
    frames: list[ReadFrame]

    @cached_property
    def _joined(self) -> tuple[Passage, list[Passage]]:
        return joined([frame.layout.whole for frame in self.frames])

    @property
    def key_frames(self) -> list[ReadFrame]:
        return [frame for frame in self.frames if frame.is_key]

    @property
    def whole(self) -> Passage:
        return self._joined[0]

    @cached_property
    def passages(self) -> dict[Passage, ReadFrame]:
        """Each with the first frame that shows it. Those that only begin a later one are left out."""
        shown = {each: frame for frame in reversed(self.frames) for each in frame.layout.passages}
        sentences = dict.fromkeys(self._joined[1], self.frames[0])
        pieces = {word for sentence in sentences for word in sentence.words}
        typed_on = {
            each
            for frame, after in zip(self.frames, self.frames[1:], strict=False)
            for each in frame.layout.passages
            if any(
                other.text.startswith(each.text) and other.text != each.text
                for other in after.layout.passages
            )
        }
        finished = [each for each in shown if each not in typed_on and not pieces.issuperset(each.words)]
        shown |= sentences
        return {each: shown[each] for each in distinct([*finished, *sentences])}

    @property
    def unread(self) -> str:
        return next((frame.unread for frame in self.frames if frame.unread), "")
