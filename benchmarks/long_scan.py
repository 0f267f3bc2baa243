"""Whether `scan` slows or grows over a large archive: `python -m benchmarks.long_scan [--side 128]`."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from memeveil.bench import samples

COUNTS = (1_000, 10_000)
# Most have no text, and the gate clears those, so that the run takes minutes.
PICTURES = 50


def scan(folder):
    process = subprocess.Popen(
        [sys.executable, "-m", "memeveil", "scan", "--json", "--quick", folder], stdout=subprocess.PIPE
    )
    process.stdout.readline()
    family, start, peak = [parent := psutil.Process(process.pid), *parent.children()], time.perf_counter(), 0
    for count, _ in enumerate(process.stdout, start=1):
        if count % 20 == 0:
            peak = max(peak, sum(each.memory_info().rss for each in family))
    assert process.wait() == 0
    return 1000 * (time.perf_counter() - start) / count, peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=128)
    side = parser.parse_args().side
    plain = itertools.islice(samples.drawn(captioned=False), 1, None, 3)
    images = [next(samples.drawn(captioned=True)), *itertools.islice(plain, PICTURES - 1)]
    files = [samples.as_jpeg(image, side) for image in images]
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                Path(folder, f"{number}.jpg").write_bytes(files[number % PICTURES] + b"%d" % number)
            print("{} images: {:.1f} ms each, {:.0f} MB at most".format(count, *scan(folder)), flush=True)


if __name__ == "__main__":
    main()
