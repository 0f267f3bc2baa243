"""Keeps the reposts of one meme on one side of every split."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from memeveil_training.data.example import Split, words_of

SAME_PICTURE = 0.96
SIMILAR_PICTURE = 0.8
SHARED_WORDS = 0.6
LEAST_WORDS = 4
ROWS_AT_ONCE = 1024
PRECEDENCE: dict[Split, int] = {"train": 0, "validation": 1, "test": 2}


def repost_groups(texts: Sequence[str], pictures: np.ndarray, *, by_picture: bool = True) -> np.ndarray:
    """Numbers the groups: the same words, the same picture, or much of both. `pictures` are unit vectors.

    Without `by_picture`, one template under different captions is different memes.
    """
    words = [words_of(text) for text in texts]
    first_with: dict[tuple[str, ...], int] = {}
    links = [
        (index, first_with.setdefault(tuple(wording), index) if len(wording) >= LEAST_WORDS else index)
        for index, wording in enumerate(words)
    ]
    for start in range(0, len(pictures), ROWS_AT_ONCE):
        similarity = pictures[start : start + ROWS_AT_ONCE] @ pictures.T
        for row, other in np.argwhere(similarity > SIMILAR_PICTURE):
            ours, theirs = set(words[start + row]), set(words[other])
            is_same = similarity[row, other] > SAME_PICTURE and (by_picture or ours == theirs)
            if is_same or len(ours & theirs) > SHARED_WORDS * len(ours | theirs):
                links.append((start + row, other))
    graph = coo_array((np.ones(len(links)), np.array(links).T), shape=(len(texts),) * 2)
    groups: np.ndarray = connected_components(graph, directed=False)[1]
    return groups


def on_one_side(groups: np.ndarray, splits: Sequence[Split]) -> np.ndarray:
    """Marks the rows to keep. Test rows all stay, so official test splits remain whole."""
    latest: dict[int, int] = defaultdict(int)
    for group, split in zip(groups, splits, strict=True):
        latest[group] = max(latest[group], PRECEDENCE[split])
    return np.array([PRECEDENCE[split] == latest[group] for group, split in zip(groups, splits, strict=True)])
