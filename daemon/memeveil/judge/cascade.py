"""One frame's way through a pack. The picture and the words go side by side, and a gate may end it early."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from memeveil.judge.evidence import is_cleared
from memeveil.judge.ocr import Reader
from memeveil.judge.stages import Material, StageRunner
from memeveil.models.manifest import Output, Pixels, Stage, Tokens
from memeveil.models.pack import Pack
from memeveil.models.shelf import Shelf

Scores = dict[str, float]
# In log-odds. A picture this near the gate's bar is seldom cleared once it has lines of text too.
NEAR_THE_BAR = 1.0


class Stopwatch(defaultdict[str, float]):
    """Seconds by the clock, for each step. Steps overlap, so they add up to more than the whole."""

    def __init__(self) -> None:
        super().__init__(float)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[step] += time.perf_counter() - start


@dataclass(frozen=True)
class Finding:
    material: Material
    scores: Scores
    # If the gate ended it, `scores` are estimates, and these are the highest that they could be.
    ceilings: Scores | None = None


@dataclass
class _Frame:
    material: Material
    watch: Stopwatch
    outputs: dict[str, np.ndarray] = field(default_factory=dict)
    begun: dict[str, Future[None]] = field(default_factory=dict)


class Cascade:
    def __init__(self, pack: Pack, shelf: Shelf, cores: int, lanes: int) -> None:
        self._manifest = manifest = pack.manifest
        # No job on the lanes waits for another, so they cannot deadlock.
        self._lanes = ThreadPoolExecutor(lanes)
        loading = self._lanes.map(
            lambda stage: StageRunner(stage, pack.folder, shelf, max(1, cores // 2)), manifest.every_stage
        )
        # Every image waits for the detector, so it gets all the cores. The towers run side by side.
        self._reader = Reader(manifest.ocr, pack.folder, cores)
        self.runners = {runner.stage.name: runner for runner in loading}
        self._of_no_caption: dict[str, np.ndarray] = {}

    def judge(self, image: Image.Image, thresholds: Mapping[str, float] | None, watch: Stopwatch) -> Finding:
        """With no `thresholds`, the gate is not asked."""
        frame = _Frame(Material(image), watch)
        looking = self._lanes.submit(self._look, frame, thresholds)
        try:
            with watch.timing("find text"):
                regions = self._reader.find(image)
            unread = looking.result()
            if (
                unread
                and thresholds is not None
                and len(regions) > 1
                and not is_cleared(self._ceilings(unread, NEAR_THE_BAR), thresholds)
            ):
                self._begin(frame, _needs_only_the_picture)
                unread = None
            with watch.timing("read text"):
                caption = self._reader.read(image, regions, self._lanes.map)
            frame.material = Material(image, caption, regions=regions)
            if unread and thresholds is not None:
                estimates = self._estimates(frame) if caption else unread
                ceilings = self._ceilings({name: max(unread[name], estimates[name]) for name in unread})
                if is_cleared(ceilings, thresholds):
                    return Finding(frame.material, estimates, ceilings)
            return self._finish(frame)
        finally:
            # Even after a refusal, so that no work of this image's is blamed on the next.
            wait([looking])
            wait(frame.begun.values())

    def again(self, material: Material, unchanged: type[Pixels | Tokens]) -> Scores:
        """The scores after a change. Stages that read only the `unchanged` input are not run again."""
        kept = [stage.name for stage in self._manifest.stages if stage.reads_only(unchanged)]
        return self._finish(
            _Frame(material, Stopwatch(), {name: material.outputs[name] for name in kept})
        ).scores

    def _look(self, frame: _Frame, thresholds: Mapping[str, float] | None) -> Scores | None:
        """Gives the gate's estimates for the picture with no caption, or else sets the costly look going."""
        if (gate := self._manifest.gate) and thresholds is not None:
            unread = _Frame(Material(frame.material.image), frame.watch)
            estimates = self._estimates(unread)
            if is_cleared(self._ceilings(estimates), thresholds):
                seen = (stage.name for stage in filter(_needs_only_the_picture, gate.stages))
                frame.outputs.update({name: unread.outputs[name] for name in seen})
                return estimates
        self._begin(frame, _needs_only_the_picture)
        return None

    def _finish(self, frame: _Frame) -> Finding:
        self._begin(frame, lambda stage: stage.reads_only(Pixels) or stage.reads_only(Tokens))
        for begun in frame.begun.values():
            begun.result()
        for stage in self._manifest.stages:
            self._run(stage, frame)
        scores = self._scores(frame.outputs[self._manifest.stages[-1].name])
        return Finding(replace(frame.material, outputs=frame.outputs), scores)

    def _begin(self, frame: _Frame, is_ready: Callable[[Stage], bool]) -> None:
        for stage in filter(is_ready, self._manifest.stages):
            if stage.name not in frame.begun:
                frame.begun[stage.name] = self._lanes.submit(self._run, stage, frame)

    def _estimates(self, frame: _Frame) -> Scores:
        assert self._manifest.gate
        self._run(last := self._manifest.gate.stages[-1], frame)
        return self._scores(frame.outputs[last.name])

    def _run(self, stage: Stage, frame: _Frame) -> None:
        """And first whatever it reads."""
        name, material = stage.name, frame.material
        if name in frame.outputs:
            return
        for feed in stage.inputs.values():
            if isinstance(feed, Output):
                self._run(self.runners[feed.stage].stage, frame)
        if stage.reads_only(Tokens) and not material.caption:
            if name not in self._of_no_caption:
                self._of_no_caption[name] = self.runners[name].run(material)
            frame.outputs[name] = self._of_no_caption[name]
        else:
            with frame.watch.timing(name):
                frame.outputs[name] = self.runners[name].run(replace(material, outputs=frame.outputs))

    def _scores(self, output: np.ndarray) -> Scores:
        if not np.isfinite(output).all():  # NaN is below no threshold and above none, so it would pass.
            raise ArithmeticError("the model gave a score that is not a number")
        return dict(zip(self._manifest.categories, output.max(axis=0).tolist(), strict=True))

    def _ceilings(self, estimates: Scores, further: float = 0) -> Scores:
        assert self._manifest.gate
        return {
            name: float(raised(score, self._manifest.gate.margins[name] + further))
            for name, score in estimates.items()
        }


def raised(scores: np.ndarray | float, log_odds: np.ndarray | float) -> np.ndarray:
    above = scores * np.exp(log_odds)
    return np.asarray(above / (above + 1 - scores))


def _needs_only_the_picture(stage: Stage) -> bool:
    return all(isinstance(feed, Pixels) and not feed.erase_text for feed in stage.inputs.values())
