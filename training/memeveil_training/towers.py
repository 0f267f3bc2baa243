"""The default pack's parts that are not trained here: SigLIP, the glance, and the topics' background."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from memeveil.models.manifest import EMBEDDING_ROLES, Stage, Topics
from memeveil.models.pack import Pack
from memeveil.models.sources import fetch
from memeveil_training.data.corpus import Corpus
from memeveil_training.export.tower import export_tower
from memeveil_training.features import Features
from memeveil_training.topics import export_topics

GLANCE = "timm/tf_efficientnetv2_b0.in1k"
GLANCE_SIZE = 160
# The training images of these sets are the usual ones, which a topic's match must stand out from.
USUAL = {"harm-c": 1200, "multibully": None, "religious-hate": None, "ordinary": None}


@dataclass(frozen=True)
class Towers:
    picture: Stage
    caption: Stage
    glance: Stage
    topics: Topics

    @classmethod
    def exported(cls, corpus: Corpus, features: Features) -> "Towers":
        # Slow to import, and not needed when the towers are kept.
        from memeveil_training.export.encoders import convolutional_tower
        from memeveil_training.export.siglip import siglip_tower

        folder = features.pack_folder
        picture, caption = (
            replace(export_tower(siglip_tower(side), folder), role=EMBEDDING_ROLES[side])
            for side in ("picture", "caption")
        )
        small = convolutional_tower(GLANCE, GLANCE_SIZE, pooled=True, erase_text=False)
        usual = [entry for source, count in USUAL.items() for entry in corpus.sample(source, "train", count)]
        topics = export_topics(usual, picture, caption, features)
        return cls(picture, caption, export_tower(small, folder, "glance"), topics)

    @classmethod
    def copied(cls, pack: Pack, folder: Path) -> "Towers":
        manifest = pack.manifest
        assert manifest.gate and manifest.topics
        stages = [*map(manifest.stage_for, EMBEDDING_ROLES.values()), manifest.gate.stages[0]]
        for file in (*(stage.graph for stage in stages), manifest.topics.background):
            shutil.copy(fetch(file, pack.folder), folder)
        picture, caption, glance = stages
        return cls(picture, caption, glance, manifest.topics)
