"""Which sentences the language model learns from, and in what order."""

import random
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from memeveil_training.data.corpus import Corpus
from memeveil_training.data.example import stable_share
from memeveil_training.data.grammar import EXCUSES, Sentence
from memeveil_training.data.noise import spoil

# Cost grows with length, and captions are short.
MOST_CHARACTERS = {"zh": 45}
USUAL_MOST_CHARACTERS = 150


@dataclass(frozen=True)
class Phase:
    # By source: how many rows that are flagged for anything, and how many that are not.
    rows: Mapping[str, tuple[int, int]]
    # The learning rate at the phase's start and at its end.
    rates: tuple[float, float]


BROAD = Phase(
    {
        "captions": (2700, 4000),
        "sbic": (2500, 1800),
        "hahackathon": (900, 1500),
        "dynahate": (5000, 5000),
        "measuring-hate": (1500, 1200),
        "toxigen": (600, 700),
        "hatexplain": (900, 0),
        "gab": (400, 400),
        "edos": (500, 400),
        "cad": (700, 600),
        "formspring": (400, 400),
        "davidson": (300, 100),
        "gahd": (1000, 1000),
        "cold": (700, 700),
        "fortuna": (300, 300),
        "told-br": (200, 200),
    },
    (1.2e-4, 1e-4),
)
WITH_WRITTEN = Phase(
    {
        "captions": (2000, 3500),
        "sbic": (2000, 1400),
        "hahackathon": (500, 1100),
        "dynahate": (3500, 3500),
        "measuring-hate": (1100, 800),
        "toxigen": (500, 500),
        "hatexplain": (600, 0),
        "gab": (250, 250),
        "edos": (500, 400),
        "cad": (300, 500),
        "formspring": (200, 400),
        "pridemm": (250, 250),
        "memotion7k": (0, 800),
        "gahd": (1100, 1100),
        "cold": (600, 600),
        "fortuna": (200, 200),
        "told-br": (100, 200),
        "contrasts": (1500, 1800),
        "phrases": (700, 1200),
        "everyday": (0, 2500),
        "bullying": (1300, 700),
        "stereotypes": (1300, 800),
        "self_harm": (700, 800),
        "violence": (800, 700),
        "one_offs": (270, 130),
        **dict.fromkeys(("es", "fr", "it", "pt"), (550, 550)),
        **dict.fromkeys(("de", "zh"), (400, 400)),
    },
    (1e-4, 7e-5),
)
LIKE_MEMES = Phase(
    {
        "captions": (2200, 2500),
        "suspects": (1000, 1300),
        "imgflip": (0, 3500),
        "sbic": (3300, 1500),
        "hahackathon": (900, 1400),
        "dynahate": (4500, 4100),
        "measuring-hate": (1300, 700),
        "toxigen": (1000, 900),
        "hatexplain": (700, 0),
        "gab": (250, 200),
        "edos": (500, 300),
        "cad": (300, 600),
        "davidson": (300, 100),
        "formspring": (200, 500),
        "pridemm": (200, 300),
        "memotion7k": (0, 900),
        "gahd": (1000, 1000),
        "cold": (500, 500),
        "fortuna": (200, 200),
        "told-br": (100, 200),
        "contrasts": (1200, 1600),
        "phrases": (500, 1200),
        "everyday": (0, 2600),
        "scraps": (0, 500),
        "pages": (600, 650),
        "bullying": (1100, 800),
        "stereotypes": (1500, 800),
        "varied": (500, 360),
        "self_harm": (800, 900),
        "violence": (800, 800),
        "one_offs": (540, 390),
        **dict.fromkeys(("es", "fr", "it", "pt"), (450, 500)),
        **dict.fromkeys(("es_varied", "fr_varied", "it_varied", "pt_varied"), (220, 200)),
        **dict.fromkeys(("de", "zh"), (400, 450)),
        "nl": (600, 650),
    },
    (7e-5, 0),
)
FINISHING = Phase(
    {
        "captions": (2600, 3000),
        "suspects": (520, 700),
        "topic_rows": (1900, 900),
        "imgflip": (0, 2500),
        "sbic": (2600, 1200),
        "hahackathon": (700, 1000),
        "long": (450, 1000),
        "dynahate": (4500, 4500),
        "measuring-hate": (800, 500),
        "toxigen": (500, 800),
        "hatexplain": (400, 0),
        "edos": (300, 200),
        "cad": (150, 300),
        "davidson": (600, 100),
        "formspring": (250, 400),
        "memotion7k": (0, 500),
        "gahd": (900, 1100),
        "cold": (300, 300),
        "fortuna": (100, 100),
        "slurs": (1500, 0),
        "contrasts": (600, 900),
        "phrases": (300, 600),
        "mentions": (500, 2000),
        "stances": (700, 1300),
        "lessons": (0, 900),
        "banter": (0, 1000),
        "dark": (1300, 0),
        "everyday": (0, 1300),
        "fragments": (0, 3200),
        "scraps": (0, 300),
        "pages": (250, 300),
        "bullying": (800, 400),
        "stereotypes": (900, 500),
        "varied": (250, 170),
        "self_harm": (600, 800),
        "violence": (500, 600),
        "one_offs": (480, 230),
        **dict.fromkeys(("de", "es", "fr", "it", "pt", "nl", "zh"), (260, 260)),
        **{f"{language}_stances": (90, 220) for language in ("de", "es", "fr", "it", "pt", "nl", "zh")},
        **dict.fromkeys(("es_varied", "fr_varied", "it_varied", "pt_varied"), (100, 100)),
    },
    (8e-5, 0),
)


def curriculum(corpus: Corpus) -> list[tuple[Phase, list[Sentence]]]:
    """Gives each phase with its rows."""
    first = [BROAD, WITH_WRITTEN, LIKE_MEMES]
    rows = [*lessons(corpus.sentences, first), *lessons(corpus.finishing_sentences, [FINISHING])]
    return list(zip([*first, FINISHING], rows, strict=True))


def _with_implied_labels(sentence: Sentence) -> Sentence:
    """What a set calls harmless is hardly ever about self-harm or gore."""
    if any(value for name, value in sentence.labels.items() if name not in EXCUSES):
        return sentence
    return replace(sentence, labels={"self_harm": 0, "violent": 0, "gore": 0, **sentence.labels})


def lessons(sentences: list[Sentence], phases: list[Phase]) -> list[list[Sentence]]:
    """Each phase's rows, spoiled. A phase goes on through a source from where the last one stopped."""
    pools: dict[tuple[str, bool], list[Sentence]] = defaultdict(list)
    for entry in sorted(sentences, key=lambda entry: stable_share(f"order {entry.text}")):
        short = len(entry.text) <= MOST_CHARACTERS.get(entry.language, USUAL_MOST_CHARACTERS)
        if entry.split == "train" and (short or entry.source == "long"):
            pools[entry.source, entry.is_flagged].append(entry)
    used: dict[tuple[str, bool], int] = defaultdict(int)
    found = []
    for number, phase in enumerate(phases):
        rng, rows = random.Random(number), []
        for source, counts in phase.rows.items():
            for flagged, count in zip((True, False), counts, strict=True):
                pool, start = pools[source, flagged], used[source, flagged]
                rows += [pool[index % len(pool)] for index in range(start, start + count)]
                used[source, flagged] += count
        found.append([replace(_with_implied_labels(row), text=spoil(row.text, rng)) for row in rows])
    return found
