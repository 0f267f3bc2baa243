"""Scores an image that has been read: the whole of it, each passage, and the memes within it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from memeveil.judge.boxes import WHOLE, Box
from memeveil.judge.evidence import Estimate, FullScores, Scores
from memeveil.judge.frames import ReadFrame, ReadImage
from memeveil.judge.gate import ceilings_of, is_cleared, shifted
from memeveil.judge.layout.passages import Passage
from memeveil.models.executor import Execution, output_of
from memeveil.models.manifest import EMBEDDING_ROLES, TOPICS_OUTPUT, Manifest
from memeveil.models.preprocess import StageInputs

# In log-odds. A picture this near the gate's bar is seldom cleared once it has lines of text too.
NEAR_THE_BAR = 1.0
# A long caption is read in windows of about this many words, and each is a chance of a false alarm.
WORDS_A_WINDOW = 50
# A panel gets a look of its own if it fills at most this share of the image, and has this many pixels a side.
LARGEST_PANEL, SMALLEST_PANEL = 0.5, 100
MOST_PANELS = 2


@dataclass(frozen=True, eq=False)
class View:
    """One way to take an image: its picture or a panel of it, with some of its words."""

    inputs: StageInputs
    passage: Passage
    frame: ReadFrame
    # Taken from its log-odds.
    penalty: float = 0
    panel: Box = WHOLE


@dataclass(frozen=True)
class ViewScores:
    view: View
    categories: Scores
    topics: Scores


class Scoring:
    """The scoring of one image. Its stages run at most once on the same picture or words."""

    def __init__(
        self, manifest: Manifest, execution: Execution, thresholds: Mapping[str, float] | None
    ) -> None:
        """With `thresholds`, the pack's gate is asked first."""
        self._manifest, self._execution, self._thresholds = manifest, execution, thresholds or {}
        self._gate = manifest.gate if thresholds is not None else None
        self._scorer = manifest.stage_for("scores").name

    def begin(self, picture: Image.Image) -> None:
        """Sets going what can be done while the text is being found."""
        stage = self._manifest.stage_for("estimate").name if self._gate else self._scorer
        self._execution.start([StageInputs(picture)], stage, picture_only=True)

    def anticipate(self, picture: Image.Image, pieces_of_text: int) -> None:
        """Sets the costly look going while the text is read, unless the gate is likely to clear it."""
        if self._gate:
            further = NEAR_THE_BAR * (pieces_of_text > 1)
            margins = {name: margin + further for name, margin in self._gate.margins.items()}
            if not is_cleared(
                ceilings_of(self._estimates([StageInputs(picture)]), margins), self._thresholds
            ):
                self._execution.start([StageInputs(picture)], self._scorer, picture_only=True)

    def estimate(self, image: ReadImage) -> Estimate | None:
        """Gives the gate's estimate if that clears the image."""
        if not self._gate:
            return None
        bare = self._estimates([StageInputs(frame.picture) for frame in image.key_frames])
        if not is_cleared(ceilings_of(bare, self._gate.margins), self._thresholds):
            return None
        guesses = self._estimates([view.inputs for view in self._views(image)])
        ceilings = ceilings_of([*bare, *guesses], self._gate.margins)
        return Estimate(_highest(guesses), ceilings) if is_cleared(ceilings, self._thresholds) else None

    def every_view(self, image: ReadImage) -> list[ViewScores]:
        scored = self.of_views(self._views(image))
        return scored + self.of_views(self._panel_views(image, scored))

    def of_views(self, views: Sequence[View]) -> list[ViewScores]:
        topics = list(self._manifest.trained_topics)
        return [
            ViewScores(
                view,
                _named(self._manifest.categories, output_of(outputs), view.penalty),
                _named(topics, output_of(outputs, TOPICS_OUTPUT), view.penalty) if topics else {},
            )
            for view, outputs in zip(
                views, self._execution.run([view.inputs for view in views], self._scorer), strict=True
            )
        ]

    def full(self, image: ReadImage, *, with_embeddings: bool) -> tuple[FullScores, ReadFrame]:
        """Gives the scores, and the frame that has the highest."""
        wholes = [frame.with_caption(image.whole.text) for frame in image.key_frames]
        embedders = {
            side: stage.name
            for side, role in EMBEDDING_ROLES.items()
            for stage in self._manifest.stages
            if stage.role == role and with_embeddings
        }
        for stage in embedders.values():
            self._execution.start(wholes, stage)
        scored = self.every_view(image)
        embeddings = {
            side: np.concatenate([*map(output_of, self._execution.run(wholes, stage))]).astype(np.float16)
            for side, stage in embedders.items()
        }
        worst = max(scored, key=lambda each: max(each.categories.values())).view
        scores = FullScores(
            _highest([each.categories for each in scored]),
            _highest([each.topics for each in scored]),
            embeddings if with_embeddings else None,
            self._tone_of(worst.inputs),
        )
        return scores, worst.frame

    def _views(self, image: ReadImage) -> list[View]:
        def view(frame: ReadFrame, passage: Passage, among: float = 1) -> View:
            return View(frame.with_caption(passage.text), passage, frame, self._penalty(among))

        whole = image.whole
        views = [view(frame, whole, len(whole.words) / WORDS_A_WINDOW) for frame in image.key_frames]
        if not self._manifest.passages:
            return views + [view(frame, frame.layout.whole) for frame in image.key_frames if image.frames[1:]]
        parts = image.passages
        return views + [
            view(frame, each, len(parts)) for each, frame in parts.items() if each.text != whole.text
        ]

    def _panel_views(self, image: ReadImage, scored: list[ViewScores]) -> list[View]:
        """Crops the panels whose words are the worst, so that each is judged as the meme that it is."""
        if not self._manifest.passages:
            return []
        frame, by_text = image.frames[0], {each.view.passage.text: each.categories for each in scored}
        panels = {
            panel: max(by_text[text.text].values()) if text.text in by_text else 0
            for panel, text in frame.layout.panels.items()
            for pixels in [panel.scaled(*frame.picture.size)]
            if panel.area <= LARGEST_PANEL and min(pixels.width, pixels.height) >= SMALLEST_PANEL
        }
        views = []
        for panel in sorted(panels, key=lambda panel: (panels[panel], panel.area))[-MOST_PANELS:]:
            crop, text = (
                frame.picture.crop(panel.scaled(*frame.picture.size).rounded()),
                frame.layout.panels[panel],
            )
            views.append(View(StageInputs(crop, text.text), text, frame, self._penalty(len(panels)), panel))
        return views

    def _penalty(self, among: float) -> float:
        passages = self._manifest.passages
        return passages.penalty * math.log(max(1, among)) if passages else 0

    def _estimates(self, batch: Sequence[StageInputs]) -> list[Scores]:
        outputs = self._execution.run(batch, self._manifest.stage_for("estimate").name)
        return [_named(self._manifest.categories, output_of(each)) for each in outputs]

    def _tone_of(self, inputs: StageInputs) -> dict[str, str]:
        """Guesses the tone. That was learnt from memes, so it needs words, and not a shape read as "O"."""
        spec = self._manifest.tone
        if spec is None or not re.search(r"\w\w", inputs.caption):
            return {}
        chances = iter(output_of(self._execution.run([inputs], spec.stage)[0])[0])
        return {
            question: answers[int(np.argmax([next(chances) for _ in answers]))]
            for question, answers in spec.questions.items()
        }


def _named(names: Sequence[str], windows: np.ndarray, penalty: float = 0) -> Scores:
    if not np.isfinite(windows).all():  # NaN is below no threshold and above none, so it would pass.
        raise ArithmeticError("the model gave a score that is not a number")
    return dict(zip(names, shifted(windows.max(axis=0), -penalty).tolist(), strict=True))


def _highest(scores: Sequence[Scores]) -> Scores:
    return {name: max(each[name] for each in scores) for name in scores[0]}
