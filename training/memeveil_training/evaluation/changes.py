"""What happens to a meme as it is passed around."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from memeveil.judge.decode import decode
from memeveil.models.pack import fingerprint
from memeveil.models.sources import checksum
from memeveil_training.data.example import Example
from memeveil_training.data.lettering import font


def _screenshot(image: Image.Image) -> Image.Image:
    """The meme as a post in a phone's feed."""
    post = ImageOps.contain(image, (560, 760))
    screen = Image.new("RGB", (600, post.height + 190), "white")
    screen.paste(post, ((600 - post.width) // 2, 120))
    draw, face = ImageDraw.Draw(screen), font("DejaVuSans", 19)
    draw.text((20, 12), "9:41", "black", face)
    draw.circle((44, 80), 22, "#7a9cc6")
    draw.text((80, 68), "daily_posts  3h", "black", face)
    draw.text((20, screen.height - 50), "Like      Comment      Share", "#606770", face)
    return screen


# Each change, and the JPEG quality that its result is saved at.
CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "JPEG quality 60": (lambda image: image, 60),
    "Half size": (lambda image: image.reduce(2), 95),
    "Padded": (lambda image: ImageOps.expand(image, (image.width // 12, image.height // 6), "black"), 95),
    "Screenshot": (_screenshot, 90),
}


def changed(example: Example, name: str, folder: Path) -> Example:
    path = folder / f"{fingerprint(name, checksum(example.path))}.jpg"
    change, quality = CHANGES[name]
    folder.mkdir(parents=True, exist_ok=True)
    change(decode(example.path.read_bytes())[0]).save(path, quality=quality)
    return replace(example, path=path)
