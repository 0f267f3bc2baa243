"""Decodes a request's files, judges each frame, and sums the frames up as evidence."""

import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from memeveil.judge.cascade import Cascade, Finding, Scores, Stopwatch
from memeveil.judge.decode import decode
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Evidence, Reasons
from memeveil.judge.likeness import Likeness
from memeveil.judge.reasons import telling_regions, telling_words
from memeveil.judge.stages import Material
from memeveil.judge.thumbnail import thumbnail_of
from memeveil.judge.topics import Topic
from memeveil.models import resources, runtime
from memeveil.models.manifest import Pixels, Tokens
from memeveil.models.model import LARGEST_BATCH
from memeveil.models.pack import Pack
from memeveil.models.shelf import Shelf
from memeveil.models.sources import fetch

KEPT_EMBEDDINGS = ("picture", "caption")
# A second image fills the cores while the first is in a step that one core does.
AT_ONCE_ON_CPU = 2


class Judge:
    def __init__(self, pack: Pack, shelf: Shelf) -> None:
        self._pack, cores = pack, resources.cores()
        self.at_once = LARGEST_BATCH if runtime.accelerator() == runtime.CUDA else AT_ONCE_ON_CPU
        self._cascade = Cascade(
            pack, shelf, cores, lanes=max(2, cores) if self.at_once == AT_ONCE_ON_CPU else 2 * self.at_once
        )
        resources.release_freed_memory()
        self._embed = lru_cache(32)(self._embed_text)  # Topics share some of their prompts.
        # A decoder holds the image at its full size, which may be hundreds of megabytes.
        self._decoding = threading.Semaphore(max(1, self.at_once // 8))
        heavy = (runner for runner in self._cascade.runners.values() if runner.is_heavy)
        self.provider = " and ".join(sorted({runner.provider for runner in heavy}))

    def judge(self, files: list[bytes], thresholds: Mapping[str, float] | None = None) -> Evidence:
        """With `thresholds`, a frame that the gate puts far below them all is judged no further."""
        watch, pictureless = Stopwatch(), list[Finding]()
        for finding in self._findings(files, thresholds, watch):
            material = finding.material
            assert material.image is not None
            with watch.timing("sum up"):
                if not pictureless:
                    likeness = Likeness.of(material.image, "")
                if all(max(finding.scores.values()) > max(each.scores.values()) for each in pictureless):
                    thumbnail, tone = thumbnail_of(material.image), self._tone_of(finding)
            pictureless.append(replace(finding, material=replace(material, image=None)))
        frames = [each.material for each in pictureless]
        caption = " ".join(dict.fromkeys(frame.caption for frame in frames if frame.caption))
        ceilings = [each.ceilings for each in pictureless if each.ceilings]
        return Evidence(
            _highest([each.scores for each in pictureless]),
            caption,
            replace(likeness, caption=caption),
            {
                name: np.concatenate([frame.outputs[name] for frame in frames]).astype(np.float16)
                for name in KEPT_EMBEDDINGS
                if all(name in frame.outputs and frame.outputs[name].ndim == 2 for frame in frames)
            },
            thumbnail,
            tone,
            _highest(ceilings) if ceilings else None,
            dict(watch),
        )

    def explain(self, files: list[bytes], category: str) -> Reasons:
        worst = max(self._findings(files, None, Stopwatch()), key=lambda each: each.scores[category]).material
        assert worst.image is not None

        def with_caption(caption: str) -> float:
            return self._cascade.again(replace(worst, caption=caption), unchanged=Pixels)[category]

        def with_picture(image: Image.Image) -> float:
            return self._cascade.again(replace(worst, image=image), unchanged=Tokens)[category]

        words = telling_words(worst.caption, with_caption)
        return Reasons(worst.caption, words, telling_regions(worst.image, with_picture))

    def topic(self, words: str) -> Topic:
        spec = self._pack.manifest.topics
        if spec is None:
            raise Unjudgeable("failed", f"the {self._pack.manifest.name} pack cannot match topics")
        background = load_file(fetch(spec.background, self._pack.folder))
        return Topic.of(words, self._embed, background, spec.bars)

    def _embed_text(self, text: str) -> np.ndarray:
        embedding: np.ndarray = self._cascade.runners["caption"].run(Material(caption=text))[0]
        return embedding

    def _findings(
        self, files: list[bytes], thresholds: Mapping[str, float] | None, watch: Stopwatch
    ) -> Iterator[Finding]:
        for data in files:
            with self._decoding, watch.timing("decode"):
                images = decode(data)
            for image in images:
                yield self._cascade.judge(image, thresholds, watch)

    def _tone_of(self, finding: Finding) -> dict[str, str]:
        """It was learnt from memes, so it needs words, not a shape read as "O". The gate gives none."""
        spec = self._pack.manifest.tone
        if spec is None or not re.search(r"\w\w", finding.material.caption) or finding.ceilings:
            return {}
        chances = iter(finding.material.outputs[spec.stage][0])
        return {
            question: answers[int(np.argmax([next(chances) for _ in answers]))]
            for question, answers in spec.questions.items()
        }


def _highest(frames: list[Scores]) -> Scores:
    return {name: max(scores[name] for scores in frames) for name in frames[0]}
