"""How long memes wait while a 440-line chat is being read: `python -m benchmarks.long_image`."""

import io
import itertools
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from PIL import Image, ImageDraw, ImageFont

from memeveil.bench import samples
from memeveil.bench.subjects import Daemon
from memeveil.home import models_folder

LINES = 440
PAUSE_SECONDS = 0.5


def long_chat():
    chat, font, rng = (
        Image.new("RGB", (1080, 70 * LINES), "white"),
        ImageFont.load_default(40),
        random.Random(0),
    )
    for number in range(LINES):
        words = " ".join(rng.sample(samples.SAYING.split(), 7))
        ImageDraw.Draw(chat).text((40, 10 + 70 * number), words, "black", font)
    chat.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def main():
    memes = (samples.as_jpeg(image, 512) for image in samples.drawn(captioned=True))
    with tempfile.TemporaryDirectory() as home, closing(Daemon(Path(home), models_folder(), None)) as daemon:

        def seconds(data):
            start = time.perf_counter()
            daemon.judge(data)
            return time.perf_counter() - start

        usual, behind = median(map(seconds, itertools.islice(memes, 10))), []
        with ThreadPoolExecutor(1) as pool:
            chat = pool.submit(seconds, long_chat())
            while not chat.done():
                behind.append(seconds(next(memes)) / usual)
                time.sleep(PAUSE_SECONDS)
    print(f"A meme usually takes {1000 * usual:.0f} ms. The chat took {chat.result():.1f} s.")
    print(f"{len(behind)} memes then took {median(behind):.1f} times as long, and {max(behind):.1f} at most.")


if __name__ == "__main__":
    main()
