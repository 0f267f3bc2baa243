"""Paints over a picture's text with the colours around it."""

import cv2
import numpy as np
from PIL import Image

REACH = 3


def erase_text(image: Image.Image, regions: np.ndarray) -> Image.Image:
    """Inpaints the `regions`: four corners each, as shares of the image's width and height."""
    mask = np.zeros((image.height, image.width), np.uint8)
    for quad in (regions * image.size).round().astype(np.int32):
        cv2.fillConvexPoly(mask, quad, [255])
    if mask.all():  # Nothing is left to take colours from.
        return Image.new("RGB", image.size, "grey")
    return Image.fromarray(cv2.inpaint(np.asarray(image), mask, REACH, cv2.INPAINT_TELEA))
