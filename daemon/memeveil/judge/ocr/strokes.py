"""A cheap look for what may be rows of lettering: runs of sharp upright edges, side by side."""

import cv2
import numpy as np

LOWEST_ROW = 5
LEAST_FILL = 0.45


def edge_strength(grey: np.ndarray) -> np.ndarray:
    """Gives each pixel's contrast with its neighbours to the left and right, in grey levels."""
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8))


def rows_of(edges: np.ndarray, gap: int) -> np.ndarray:
    """Joins edges that are up to `gap` pixels apart. Gives each solid row's left, top, width and height."""
    across = np.ones((1, gap), np.uint8)
    joined = cv2.morphologyEx(edges.view(np.uint8), cv2.MORPH_CLOSE, across)
    # An upright rule would tie the rows that it crosses into one.
    joined = cv2.morphologyEx(joined, cv2.MORPH_OPEN, across)
    rows = np.asarray(cv2.connectedComponentsWithStats(joined, connectivity=4)[2][1:])
    width, height, area = rows[:, 2:].T
    return np.asarray(rows[(height >= LOWEST_ROW) & (area >= LEAST_FILL * width * height), :4])
