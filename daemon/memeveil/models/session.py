"""Loaded ONNX models that several threads may call. On an accelerator their calls are batched."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from memeveil.models import runtime
from memeveil.models.errors import DeviceLost

LARGEST_BATCH = 32

Feed = dict[str, np.ndarray]
# By name, in the graph's order.
Outputs = dict[str, np.ndarray]


class Session(Protocol):
    @property
    def provider(self) -> str: ...

    def run(self, feed: Feed) -> Outputs: ...


class Batcher:
    """Runs one batch at a time, of the calls that came in during the last one. No call waits for company."""

    def __init__(self, run: Callable[[Feed], Outputs], largest: int) -> None:
        self._run, self._largest = run, largest
        self._waiting: dict[Future[Outputs], Feed] = {}
        self._turn = threading.Lock()

    def __call__(self, feed: Feed) -> Outputs:
        own: Future[Outputs] = Future()
        self._waiting[own] = feed
        with self._turn:
            if not own.done():
                alike = [
                    each for each, other in self._waiting.copy().items() if _shapes(other) == _shapes(feed)
                ]
                self._serve(list(dict.fromkeys([own, *alike]))[: self._largest])
        return own.result()

    def _serve(self, batch: list[Future[Outputs]]) -> None:
        feeds = [self._waiting.pop(each) for each in batch]
        try:
            outputs = self._run({name: np.concatenate([feed[name] for feed in feeds]) for name in feeds[0]})
            rows = {name: np.split(output, len(batch)) for name, output in outputs.items()}
            for at, each in enumerate(batch):
                each.set_result({name: rows[name][at] for name in rows})
        except Exception as error:
            for each in batch:
                each.set_exception(error)


def _shapes(feed: Feed) -> list[tuple[int, ...]]:
    return [array.shape for array in feed.values()]


class OnnxSession:
    def __init__(self, path: Path, threads: int, *, is_heavy: bool = True) -> None:
        """A light model, such as a head, would spend longer on the way to an accelerator than on its work."""
        accelerator = runtime.accelerator() if is_heavy else None
        self._session = session = runtime.open_session(path, threads, accelerator)
        self._names: list[str] = [port.name for port in session.get_outputs()]
        self.provider = runtime.provider_of(session)
        self.metadata: dict[str, str] = session.get_modelmeta().custom_metadata_map
        takes_several = not any(isinstance(port.shape[0], int) for port in session.get_inputs())
        # DirectML takes one call at a time, which the batcher also sees to.
        self._batcher = (
            Batcher(self._run_bound, LARGEST_BATCH if takes_several else 1) if accelerator else None
        )

    def run(self, feed: Feed) -> Outputs:
        if self._batcher:
            return self._batcher(feed)
        return dict(zip(self._names, self._session.run(self._names, feed), strict=True))

    def _run_bound(self, feed: Feed) -> Outputs:
        try:
            binding = self._session.io_binding()
            for name, array in feed.items():
                binding.bind_cpu_input(name, np.ascontiguousarray(array))
            for name in self._names:
                binding.bind_output(name)
            self._session.run_with_iobinding(binding)
            outputs = dict(zip(self._names, binding.copy_outputs_to_cpu(), strict=True))
        except Exception as error:  # Its errors share no base class.
            raise DeviceLost(str(error)) from error
        if not all(np.isfinite(output).all() for output in outputs.values()):
            raise DeviceLost("its 16-bit arithmetic overflowed")
        return outputs


class LazySession:
    """Takes no memory until it is first run."""

    def __init__(self, open_session: Callable[[], Session]) -> None:
        self._open, self._opening = cache(open_session), threading.Lock()

    @property
    def provider(self) -> str:
        return self._session().provider

    def run(self, feed: Feed) -> Outputs:
        return self._session().run(feed)

    def _session(self) -> Session:
        with self._opening:
            return self._open()
