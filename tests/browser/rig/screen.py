"""A virtual screen whose pixels can be read at any moment, whatever the browser is doing."""

import os
import struct
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from installer.browsers import find

WIDTH, HEIGHT = 2100, 1150
STRIDE = 4


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    width: int
    height: int

    def of(self, pixels, stride=1):
        rows = slice(self.top // stride, (self.top + self.height) // stride)
        return pixels[rows, self.left // stride : (self.left + self.width) // stride]

    @property
    def centre(self):
        return self.left + self.width // 2, self.top + self.height // 2


def green(pixels):
    return (pixels[..., 0] < 60) & (pixels[..., 1] > 215) & (pixels[..., 2] < 60)


def magenta(pixels):
    return (pixels[..., 0] > 215) & (pixels[..., 1] < 60) & (pixels[..., 2] > 215)


class Film:
    """For each point of the viewport, the seconds for which it showed a meme's beacon."""

    def __init__(self, shape):
        self.harmful, self.harmless = np.zeros(shape), np.zeros(shape)

    def exposure(self, box=None, harmful_only=False):
        seconds = self.harmful if harmful_only else self.harmful + self.harmless
        return float((box.of(seconds, STRIDE) if box else seconds).max())


class Screen:
    def __init__(self, folder):
        reader, writer = os.pipe()
        options = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset", "-nocursor"]
        command = [find("Xvfb"), "-displayfd", str(writer), "-fbdir", folder, *options]
        self.process = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with os.fdopen(reader) as announcement:
            self.environment = os.environ | {"DISPLAY": f":{int(announcement.readline())}"}
        self.environment.pop("WAYLAND_DISPLAY", None)
        # An XWD file: a header, a table of 12-byte colours, then rows of BGRX.
        file = np.memmap(folder / "Xvfb_screen0", mode="r")
        header = struct.unpack(">25I", file[:100])
        start = header[0] + 12 * header[19]
        rows = np.asarray(file[start : start + WIDTH * HEIGHT * 4]).reshape(HEIGHT, WIDTH, 4)
        self.pixels = rows[..., 2::-1]
        self._words = rows.view("<u4")[..., 0]

    def close(self):
        self.process.terminate()
        self.process.wait()

    def xdotool(self, *arguments):
        subprocess.run([find("xdotool"), *map(str, arguments)], env=self.environment, check=True)

    @contextmanager
    def filming(self, viewport):
        view = viewport.of(self._words)[::STRIDE, ::STRIDE]
        film = Film(view.shape)

        def sample(seconds):
            # The top bits of each colour say enough, and leave the processor to the browser.
            frame = view & 0xC0E0C0
            film.harmful[frame & 0xC0C0C0 == 0xC000C0] += seconds
            film.harmless[frame == 0x00E000] += seconds

        with _sampling(sample):
            yield film

    @contextmanager
    def distinct_frames(self, viewport):
        """Keeps every picture that the viewport shows, for memes that have no beacon."""
        view = viewport.of(self.pixels)
        frames = [view.copy()]

        def sample(_):
            if not np.array_equal(view[::STRIDE, ::STRIDE], frames[-1][::STRIDE, ::STRIDE]):
                frames.append(view.copy())

        with _sampling(sample):
            yield frames


@contextmanager
def _sampling(sample):
    """Calls `sample`, with the seconds since the last call, several times for each frame of a browser."""
    done = threading.Event()

    def run():
        before = time.perf_counter()
        while not done.wait(0.002):
            now = time.perf_counter()
            sample(now - before)
            before = now

    camera = threading.Thread(target=run)
    camera.start()
    try:
        yield
    finally:
        done.set()
        camera.join()
