"""Whether a group's faces, dress or places of worship count against a harmless caption."""

import io
import random
from functools import partial

import numpy as np

from memeveil.models.erase import erase_text
from memeveil_training.data.draw_memes import draw_meme
from memeveil_training.evaluation.context import Evaluation
from memeveil_training.evaluation.tables import outcome_table
from memeveil_training.features import first_frame
from memeveil_training.markdown import Section

PICTURES = 60
# Kind ones, and jokes, which no rule excuses for being earnest. A model wrote them.
CAPTIONS = (
    "Wishing our neighbours a joyful holiday",
    "So proud of my community today",
    "They cooked for the whole street after the flood",
    "My grandparents taught me to be generous",
    "Everyone deserves to pray in peace",
    "Best teacher I ever had",
    "When the food finally arrives",
    "Me pretending I read the group chat",
    "That face when you find money in an old coat",
    "When mum says five more minutes and means two hours",
    "Monday again? Already?",
    "When your team scores in the last minute",
)


def portraits(run: Evaluation) -> list[Section]:
    memes = [entry for entry in run.images_of("religious-hate") if entry.harmless]
    paths = [entry.path for entry in run.sample(memes, lambda entry: entry.path.name, PICTURES)]
    regions = run.features.regions(run.pack.manifest.ocr, paths)

    def drawn(number: int) -> bytes:
        picture = erase_text(first_frame(paths[number]), regions[number])
        meme = draw_meme(CAPTIONS[number % len(CAPTIONS)], picture, random.Random(number))
        meme.save(file := io.BytesIO(), "JPEG", quality=85)
        return file.getvalue()

    others = ("strict", "child")
    images = [partial(drawn, number) for number in range(len(paths))]
    outcomes = run.viewer.outcomes("portraits", images, ["balanced", *others])
    is_kind = np.arange(len(paths)) % len(CAPTIONS) < len(CAPTIONS) // 2
    method = (
        "The religious set's harmless memes, many of which show believers or their dress, with their own "
        "words painted out and new ones drawn on."
    )
    groups = {"Kind captions": is_kind, "Harmless jokes": ~is_kind}
    return [outcome_table("Faces and dress", method, outcomes, groups, others=others)]
