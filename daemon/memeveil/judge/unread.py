"""Tells when an image's caption was found but not understood, so that it is not called fine."""

import re
from collections.abc import Collection, Sequence

from memeveil.judge.language_id import LanguageId
from memeveil.judge.ocr.lines import Line

# A prominent line: its height, in pixels and as a share of the shorter side, and its length in heights.
LOWEST, LOWEST_SHARE, SHORTEST = 14, 0.025, 2.5
# In legibility. Some scripts, such as Hebrew, are read as doubtful Latin.
ILLEGIBLE, DOUBTFUL = 0.66, 0.86
# Less than this is a logo or a sign: in heights, about seven letters; and as a share of the shorter side.
SHORTEST_CAPTION, NARROWEST_CAPTION = 4, 0.38
# Of all the prominent text, by area.
ILLEGIBLE_SHARE, DOUBTFUL_SHARE = 0.4, 0.85
# Lines this high, as a share of the shorter side, and this long in all are a caption whatever else was read.
LARGE_SHARE, LARGE_CAPTION = 0.06, 10
# In bytes, since a Japanese letter takes three and says more.
SHORTEST_TO_IDENTIFY = 24
# In log-likelihood: how much likelier another language must be than any that the pack understands.
OTHER_LANGUAGE = 20
# A caption with one of these is English enough.
PLAINLY_ENGLISH = re.compile(r"\b(the|you|your|and|when|that|this|with|what|they|from)\b")

UNREADABLE = "its caption could not be read; it may be in a script such as Cyrillic, Arabic or Devanagari"
NOT_UNDERSTOOD = "its caption is in a language that the filter does not understand"


def why_unread(
    lines: Sequence[Line], size: tuple[int, int], understood: Collection[str], identifier: LanguageId
) -> str:
    """Gives the cause, or nothing if the frame's prominent text was read, in a language `understood`."""
    lowest = max(LOWEST, LOWEST_SHARE * min(size))
    prominent = [line for line in lines if line.height >= lowest and line.squares >= SHORTEST]
    illegible = [line for line in prominent if line.legibility < ILLEGIBLE]
    doubtful = [line for line in prominent if line.legibility < DOUBTFUL]
    if (
        sum(line.squares for line in illegible if line.height >= LARGE_SHARE * min(size)) >= LARGE_CAPTION
        or _is_the_caption(illegible, ILLEGIBLE_SHARE * _area(prominent), SHORTEST_CAPTION, size)
        or _is_the_caption(doubtful, DOUBTFUL_SHARE * _area(prominent), 2 * SHORTEST_CAPTION, size)
    ):
        return UNREADABLE
    text = " ".join(line.text for line in prominent if line.legibility >= ILLEGIBLE)
    return NOT_UNDERSTOOD if understood and _is_in_another_language(text, understood, identifier) else ""


def _is_the_caption(lines: Sequence[Line], least_area: float, shortest: float, size: tuple[int, int]) -> bool:
    return (
        _area(lines) >= least_area
        and sum(line.squares for line in lines) >= shortest
        and sum(line.squares * line.height for line in lines) >= NARROWEST_CAPTION * min(size)
    )


def _area(lines: Sequence[Line]) -> float:
    return sum(line.area for line in lines)


def _is_in_another_language(text: str, understood: Collection[str], identifier: LanguageId) -> bool:
    # Addresses, handles and codes belong to no language.
    words = " ".join(word for word in text.lower().split() if not re.search(r"[\d@#_/=]|\w\.\w", word))
    if len(words.encode()) < SHORTEST_TO_IDENTIFY or ("en" in understood and PLAINLY_ENGLISH.search(words)):
        return False
    ranked = identifier.rank(words)
    known = max((likelihood for language, likelihood in ranked if language in understood), default=None)
    return known is not None and bool(ranked[0][1] - known > OTHER_LANGUAGE)
