"""Decode, read the caption, then run the pack's stages in order. The last one gives the scores."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from memeveil.judge.decode import decode
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Evidence, Reasons
from memeveil.judge.likeness import Likeness
from memeveil.judge.ocr import Reader
from memeveil.judge.reasons import telling_regions, telling_words
from memeveil.judge.stages import Material, StageRunner
from memeveil.judge.thumbnail import thumbnail_of
from memeveil.judge.topics import Topic
from memeveil.models.manifest import Pixels, Tokens
from memeveil.models.pack import Pack
from memeveil.models.runtime import release_loading_memory
from memeveil.models.shelf import Shelf
from memeveil.models.sources import fetch

KEPT_EMBEDDINGS = ("picture", "caption")


class Judge:
    def __init__(self, pack: Pack, shelf: Shelf) -> None:
        self._pack = pack
        self._categories = pack.manifest.categories
        self._runners = [StageRunner(stage, pack.folder, shelf) for stage in pack.manifest.stages]
        self._reader = Reader(pack.manifest.ocr, pack.folder)
        release_loading_memory()
        self._embed = lru_cache(32)(self._embed_text)  # Topics share some of their prompts.
        self.provider = " and ".join(sorted({runner.provider for runner in self._runners}))

    def judge(self, files: list[bytes]) -> Evidence:
        frames = list(self._judge_frames(files))
        scores = np.max([self._scores(frame) for frame in frames], axis=0)
        caption = " ".join(dict.fromkeys(frame.caption for frame in frames if frame.caption))
        worst = max(frames, key=lambda frame: self._scores(frame).max())
        assert frames[0].image is not None and worst.image is not None
        return Evidence(
            dict(zip(self._categories, scores.tolist(), strict=True)),
            caption,
            Likeness.of(frames[0].image, caption),
            {
                name: np.concatenate([frame.outputs[name] for frame in frames]).astype(np.float16)
                for name in KEPT_EMBEDDINGS
                if name in frames[0].outputs
            },
            thumbnail_of(worst.image),
            self._tone_of(worst),
        )

    def explain(self, files: list[bytes], category: str) -> Reasons:
        index = self._categories.index(category)
        worst = max(self._judge_frames(files), key=lambda frame: self._scores(frame)[index])
        assert worst.image is not None

        def with_caption(caption: str) -> float:
            return float(
                self._scores(self._run(replace(worst, caption=caption), self._outputs_of(Pixels, worst)))[
                    index
                ]
            )

        def with_picture(image: Image.Image) -> float:
            return float(
                self._scores(self._run(replace(worst, image=image), self._outputs_of(Tokens, worst)))[index]
            )

        words = telling_words(worst.caption, with_caption)
        return Reasons(worst.caption, words, telling_regions(worst.image, with_picture))

    def topic(self, words: str) -> Topic:
        spec = self._pack.manifest.topics
        if spec is None:
            raise Unjudgeable("failed", f"the {self._pack.manifest.name} pack cannot match topics")
        background = load_file(fetch(spec.background, self._pack.folder))
        return Topic.of(words, self._embed, background, spec.bars)

    def _embed_text(self, text: str) -> np.ndarray:
        [tower] = [runner for runner in self._runners if runner.stage.name == "caption"]
        embedding: np.ndarray = tower.run(Material(caption=text))[0]
        return embedding

    def _judge_frames(self, files: list[bytes]) -> Iterator[Material]:
        for data in files:
            for image in decode(data):
                regions = self._reader.find(image)
                yield self._run(Material(image, self._reader.read(image, regions), regions=regions), {})

    def _run(self, material: Material, known: dict[str, np.ndarray]) -> Material:
        material = replace(material, outputs=known)
        for runner in self._runners:
            if runner.stage.name not in known:
                known[runner.stage.name] = runner.run(material)
        return material

    def _outputs_of(self, unchanged: type, material: Material) -> dict[str, np.ndarray]:
        """The outputs that need no new run, since their stages read only that kind of input."""
        return {
            runner.stage.name: material.outputs[runner.stage.name]
            for runner in self._runners
            if all(isinstance(spec, unchanged) for spec in runner.stage.inputs.values())
        }

    def _tone_of(self, material: Material) -> dict[str, str]:
        """It was learnt from memes, so an image with no caption has none."""
        spec = self._pack.manifest.tone
        if spec is None or not material.caption:
            return {}
        chances = iter(material.outputs[spec.stage][0])
        return {
            question: answers[int(np.argmax([next(chances) for _ in answers]))]
            for question, answers in spec.questions.items()
        }

    def _scores(self, material: Material) -> np.ndarray:
        scores: np.ndarray = material.outputs[self._runners[-1].stage.name].max(axis=0)
        if not np.isfinite(scores).all():  # NaN is below no threshold and above none, so it would pass.
            raise ArithmeticError("the model gave a score that is not a number")
        return scores
