"""Which images the ready-made topics match, by the daemon's own matching."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from memeveil.judge.topics import Topic
from memeveil.models.executor import output_of
from memeveil.models.manifest import Topics
from memeveil.models.preprocess import StageInputs
from memeveil.models.sources import fetch
from memeveil.policy.topics import READY_MADE
from memeveil_training.table import Encoders, Table


def ready_made_matches(table: Table, encoders: Encoders, topics: Topics) -> dict[str, np.ndarray]:
    """By topic, and under "any" for all together."""
    background = load_file(fetch(topics.background, encoders.cache.pack_folder))
    [stage] = [stage for stage in encoders.stages if stage.name == "caption"]
    tower = encoders.cache.executor([stage])
    embed = cache(lambda text: output_of(tower.run([StageInputs(caption=text)], stage.name)[0])[0])
    rows = [
        ({name: matrix[[row]] for name, matrix in table.features.items()}, caption)
        for row, caption in enumerate(table.captions)
    ]
    matches = {}
    for name, phrases in READY_MADE.items():
        matchers = [Topic.of(phrase, embed, background, topics.bars) for phrase in phrases]
        matches[name] = np.array([any(matcher.score(*row) >= 0.5 for matcher in matchers) for row in rows])
    return matches | {"any": np.any(list(matches.values()), axis=0)}
