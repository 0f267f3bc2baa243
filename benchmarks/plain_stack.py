"""Times a warm scan against the plain stack (fp32 torch and EasyOCR), on the same memes in one run.

python benchmarks/plain_stack.py FOLDER [--count 30] [--side 512]
"""

import argparse
import asyncio
import io
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import easyocr
import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import SiglipModel

from memeveil.judge.stages import Material, feeder_for
from memeveil.models.pack import Pack
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from memeveil.service.worker_process import PackLoader
from memeveil.store.home import models_folder
from memeveil.store.store import Store
from memeveil_training.export import siglip

WARM_UP = 2
# Long enough for torch's threads to stop spinning, which would slow whatever is timed next.
REST_SECONDS = 0.3


def plain_stack(easyocr_models: str | None) -> Callable[[bytes], None]:
    reader = easyocr.Reader(["en"], gpu=False, verbose=False, model_storage_directory=easyocr_models)
    model = SiglipModel.from_pretrained(siglip.REPO, revision=siglip.REVISION).eval()
    pixels, tokens = feeder_for(siglip.PIXELS, Path()), feeder_for(siglip.TOKENS, Path())

    @torch.inference_mode()
    def run(data: bytes) -> None:
        image = Image.open(io.BytesIO(data)).convert("RGB")
        material = Material(image, " ".join(reader.readtext(np.asarray(image), detail=0)))
        model.vision_model(torch.tensor(pixels(material)[0]))
        model.text_model(torch.tensor(tokens(material)[0]))

    return run


def resized(path: Path, side: int) -> bytes:
    ImageOps.contain(Image.open(path).convert("RGB"), (side, side)).save(
        file := io.BytesIO(), "JPEG", quality=90
    )
    return file.getvalue()


async def compare(memes: list[bytes], plain: Callable[[bytes], None]) -> None:
    pack = Pack.open()
    service = Service(pack, Worker(PackLoader(pack, models_folder())), Store(None))
    seconds: dict[str, list[float]] = {"memeveil": [], "plain stack": []}
    try:
        for data in memes:
            await asyncio.sleep(REST_SECONDS)
            start = time.perf_counter()
            await service.judge([data], Viewer(private=True), Ticket())
            middle = time.perf_counter()
            plain(data)
            seconds["memeveil"].append(middle - start)
            seconds["plain stack"].append(time.perf_counter() - middle)
    finally:
        service.close()
    ours, theirs = (taken[WARM_UP:] for taken in seconds.values())
    for name, taken in zip(seconds, (ours, theirs), strict=True):
        mean, median = statistics.mean(taken), statistics.median(taken)
        print(f"{name:<12} mean {mean * 1000:.0f} ms, median {median * 1000:.0f} ms")
    print(f"{sum(theirs) / sum(ours):.1f} times faster over {len(ours)} memes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument(
        "--easyocr-models", help="a folder with EasyOCR's weights, where it cannot download them"
    )
    arguments = parser.parse_args()
    paths, count = sorted(arguments.folder.iterdir()), arguments.count + WARM_UP
    memes = [resized(path, arguments.side) for path in paths[:: max(1, len(paths) // count)][:count]]
    asyncio.run(compare(memes, plain_stack(arguments.easyocr_models)))


if __name__ == "__main__":
    main()
