"""What runs inside the worker process. Nothing else decodes an image or loads ONNX Runtime."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

from memeveil.judge.errors import Unjudgeable
from memeveil.judge.evidence import Judging
from memeveil.models.errors import ModelError
from memeveil.models.pack import Pack

# Takes what is going on, and for a download how much of it has arrived.
Announce = Callable[[str, float | None], None]
Device = Literal["auto", "cpu"]
# Returns None after work that left the process bloated, to be called again in a fresh one.
Loader = Callable[[Announce], Judging | None]


@dataclass(frozen=True)
class PackLoader:
    pack: Pack
    models: Path
    device: Device = "auto"

    def __call__(self, announce: Announce) -> Judging | None:
        from memeveil.judge.judge import Judge
        from memeveil.models import runtime
        from memeveil.models.shelf import Shelf, needs_building

        if self.device == "cpu":
            runtime.keep_to_cpu()
        shelf = Shelf(self.models, announce=announce)
        unbuilt = [
            stage for stage in self.pack.manifest.stages if needs_building(stage) and not shelf.find(stage)
        ]
        for stage in unbuilt:
            shelf.model_for(stage, self.pack.folder)
        return None if unbuilt else Judge(self.pack, shelf)


def serve(pipe: Connection, load: Loader) -> None:
    """Every message to the parent is a pair: what it is, and its content."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        judge = load(lambda message, share: pipe.send(("progress", (message, share))))
    except Exception as error:
        known = isinstance(error, ModelError)
        advice = f"The models could not be loaded: {error}\nRun `memeveil doctor` to see what to do."
        pipe.send(("broken", str(error) if known else advice))
        return
    if judge is None:
        pipe.send(("again", None))
        return
    pipe.send(("ready", judge.provider))
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = pipe.recv()
            pipe.send(_answer(judge, method, arguments))


def _answer(judge: Judging, method: str, arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "result", getattr(judge, method)(*arguments)
    except Unjudgeable as error:
        return "refused", error
    except Exception as error:
        return "refused", Unjudgeable("failed", f"the judge failed on it ({type(error).__name__}: {error})")


def _exit_with_parent() -> None:
    """A killed daemon must not leave a download or a hung decoder running."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
