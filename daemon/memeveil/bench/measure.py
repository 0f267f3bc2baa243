"""Takes both programs through the same images in turn, and sums the times up."""

import platform
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import TypeVar

import numpy as np
from msgspec import Struct

from memeveil.bench.subjects import Daemon, PlainStack

# Long enough for torch's threads to stop spinning, which would slow whatever is timed next.
REST_SECONDS = 0.3
AT_ONCE = 32

Result = TypeVar("Result")


class Times(Struct):
    """In milliseconds."""

    mean: float
    median: float
    p95: float
    count: int

    @classmethod
    def of(cls, seconds: list[float]) -> "Times":
        ms = 1000 * np.array(seconds)
        average, median, p95 = np.round([ms.mean(), *np.quantile(ms, [0.5, 0.95])], 2).tolist()
        return cls(average, median, p95, len(seconds))


class Timing(Struct):
    images: str
    side: int
    memeveil: Times
    seen_before: Times
    plain_stack: Times | None
    steps: dict[str, Times]
    cleared_by_the_gate: float
    images_a_second: float


def time_images(name: str, side: int, files: list[bytes], daemon: Daemon, plain: PlainStack | None) -> Timing:
    ours, again, theirs, cleared = [], [], [], []
    steps: defaultdict[str, list[float]] = defaultdict(list)
    for data in files:
        seconds, answer = _timed(daemon.judge, data)
        ours.append(seconds)
        again.append(_timed(daemon.judge, data)[0])
        cleared.append(answer["cleared"])
        for step, seconds in answer["seconds"].items():
            steps[step].append(seconds)
        if plain:
            theirs.append(_timed(plain.judge, data)[0])
            time.sleep(REST_SECONDS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        # A byte after its end makes each a file that the cache has not seen.
        together, _ = _timed(
            lambda suffix: list(pool.map(daemon.judge, (data + suffix for data in files))), b"\0"
        )
    return Timing(
        name,
        side,
        Times.of(ours),
        Times.of(again),
        Times.of(theirs) if theirs else None,
        {step: Times.of(seconds) for step, seconds in steps.items()},
        mean(cleared),
        round(len(files) / together, 1),
    )


def _timed(work: Callable[[bytes], Result], data: bytes) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(data)
    return time.perf_counter() - start, result


def processor_name() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    if sys.platform != "linux":
        return platform.processor()
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    flags = [flag for flag in facts.get("flags", "").split() if flag in ("avx2", "avx_vnni", "avx512_vnni")]
    return ", ".join([facts.get("model name", platform.machine()), *flags])
