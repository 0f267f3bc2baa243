"""Tells a text's language with py3langid, from a file of which only the pages in use take memory.

The library unpacks its whole model at each start, which takes 80 MB and over half a second.
"""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import py3langid
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from memeveil.files import move_into_place
from memeveil.models.pack import fingerprint

# The widely written ones whose letters the OCR knows. Names and slang often pass for a rarer one.
LANGUAGES = (
    *("ca", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "id", "it", "ja", "lt"),
    *("lv", "nl", "no", "pl", "pt", "ro", "sk", "sl", "sq", "sv", "sw", "tl", "tr", "vi", "zh"),
)
# The fields of an identifier, in the order in which it is made from them.
FIELDS = "nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row"


class LanguageId:
    def __init__(self, folder: Path) -> None:
        """Unpacks the model into the folder, unless it is there and whole."""
        path = folder / f"languages-{fingerprint(py3langid.__version__, LANGUAGES)}.npy"
        try:
            self._model = np.load(path, mmap_mode="r")
        except (OSError, ValueError, EOFError):
            self._model = _unpacked()
            with suppress(OSError):  # A family's models may be read-only.
                folder.mkdir(parents=True, exist_ok=True)
                np.save(draft := folder / f"languages-{os.getpid()}.npy", self._model)
                self._model = np.load(move_into_place(draft, path), mmap_mode="r")

    def rank(self, text: str) -> list[tuple[str, float]]:
        """Gives each language with its log-likelihood, the likeliest first."""
        return list(self._identifier.rank(text))

    @cached_property
    def _identifier(self) -> LanguageIdentifier:
        features, priors, languages, moves, outputs, rows = (np.asarray(self._model[name]) for name in FIELDS)
        return LanguageIdentifier(features, priors, languages.tolist(), moves, outputs, tk_row=rows.tolist())


def _unpacked() -> np.ndarray:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(LANGUAGES)
    arrays = {name: np.asarray(getattr(identifier, name)) for name in FIELDS}
    fields = np.dtype([(name, each.dtype, each.shape) for name, each in arrays.items()], align=True)
    return np.array(tuple(arrays.values()), fields)
