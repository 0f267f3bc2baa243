"""Makes the default pack's OCR entry: the published models, and the quick ones for a processor."""

from itertools import chain

from msgspec.structs import replace

from memeveil.models.manifest import QuickOcr, RapidOcr
from memeveil_training.data.corpus import Corpus
from memeveil_training.export.ocr import RAPID_OCR
from memeveil_training.features import Features
from memeveil_training.ocr.locator import export_locator, fit_locator
from memeveil_training.ocr.recognizer import SCALING, export_recognizer

# How many training images of each set they learn from.
FOR_THE_LOCATOR = {"ordinary": 600, "harm-c": 400}
FOR_THE_RECOGNIZER = {"ordinary": 240, "harm-c": 160}


def quick_ocr(corpus: Corpus, features: Features) -> RapidOcr:
    for_locator, for_recognizer = (
        [
            entry.path
            for entry in chain(*(corpus.sample(name, "train", count) for name, count in sets.items()))
        ]
        for sets in (FOR_THE_LOCATOR, FOR_THE_RECOGNIZER)
    )
    locator = export_locator(fit_locator(for_locator, features), features.pack_folder)
    recognizer = export_recognizer(for_recognizer, features)
    return replace(RAPID_OCR, quick=QuickOcr(locator, recognizer, SCALING.middle, SCALING.height))
