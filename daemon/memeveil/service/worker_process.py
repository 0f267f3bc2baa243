"""What runs inside the worker process. Nothing else decodes an image or loads ONNX Runtime."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Judging
from memeveil.models.errors import DeviceLost, ModelError
from memeveil.models.pack import Pack
from memeveil.models.resources import reuse_freed_memory, yield_to_the_browser

# Takes what is going on, and for a download how much of it has arrived.
Announce = Callable[[str, float | None], None]
Device = Literal["auto", "cpu"]
# Returns None after work that left the process bloated, to be called again in a fresh one.
Loader = Callable[[Announce], Judging | None]
# The number of a message that answers no call.
NEWS = 0


@dataclass(frozen=True)
class PackLoader:
    pack: Pack
    models: Path
    device: Device = "auto"

    def __call__(self, announce: Announce) -> Judging | None:
        from memeveil.models import runtime
        from memeveil.models.shelf import Shelf

        if self.device == "cpu":
            runtime.keep_to_cpu()
        shelf = Shelf(self.models, announce=announce)
        with ThreadPoolExecutor() as meanwhile:
            checking = meanwhile.submit(shelf.unbuilt, self.pack.manifest.every_stage)
            from memeveil.judge.judge import Judge
        unbuilt = checking.result()
        for stage in unbuilt:
            shelf.build(stage, self.pack.folder)
        return None if unbuilt else Judge(self.pack, shelf)


def serve(pipe: Connection, load: Loader, cpu_only: bool) -> None:
    """Every message to the parent is a call's number, then a pair: what it is, and its content."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    yield_to_the_browser()
    reuse_freed_memory()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    sending = threading.Lock()

    def send(number: int, message: tuple[str, object]) -> None:
        with sending:
            pipe.send((number, message))

    try:
        if cpu_only:
            from memeveil.models.runtime import keep_to_cpu

            keep_to_cpu()
        judge = load(lambda message, share: send(NEWS, ("progress", (message, share))))
    except ModelError as error:
        return send(
            NEWS, ("lost" if isinstance(error, DeviceLost) and not cpu_only else "broken", str(error))
        )
    except Exception as error:
        advice = f"The models could not be loaded: {error}\nRun `memeveil doctor` to see what to do."
        return send(NEWS, ("broken", advice))
    if judge is None:
        return send(NEWS, ("again", None))
    send(NEWS, ("ready", (judge.provider, judge.at_once)))
    with suppress(EOFError, ConnectionError), ThreadPoolExecutor(judge.at_once) as calls:
        while True:
            calls.submit(lambda number, *call: send(number, _answer(judge, *call)), *pipe.recv())


def _answer(judge: Judging, method: str, arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "result", getattr(judge, method)(*arguments)
    except Unjudgeable as error:
        return "refused", error
    except DeviceLost as error:
        return "lost", str(error)
    except Exception as error:
        return "refused", Unjudgeable("failed", f"the judge failed on it ({type(error).__name__}: {error})")


def _exit_with_parent() -> None:
    """A killed daemon must not leave a download or a hung decoder running."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
