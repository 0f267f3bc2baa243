"""A thread pool that serves first the image that has had the least, so that a long one holds up no other."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Share:
    """One image's jobs, which run in their order."""

    def __init__(self, on_submit: Callable[[], object]) -> None:
        self.waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self.submitted: list[Future[Any]] = []
        self.seconds = 0.0
        self._on_submit = on_submit

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self.submitted.append(future)
        self.waiting.append((future, job))
        self._on_submit()
        return future

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return [future.result() for future in [self.submit(partial(work, item)) for item in items]]


class FairPool:
    """Schedules by least attained service. No job may wait for another."""

    def __init__(self, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._shares: list[Share] = []
        self._choosing = threading.Lock()

    @contextmanager
    def share(self) -> Iterator[Share]:
        """Ends only once its jobs have, even after a refusal, so that none is blamed on the next image."""
        share = Share(partial(self._threads.submit, self._run_next))
        with self._choosing:
            self._shares.append(share)
        try:
            yield share
        finally:
            with self._choosing:
                self._shares.remove(share)
            wait(set(share.submitted) - {future for future, _ in share.waiting})

    def _run_next(self) -> None:
        with self._choosing:
            share = min(
                (each for each in self._shares if each.waiting), key=lambda each: each.seconds, default=None
            )
            if share is None:
                return
            future, job = share.waiting.popleft()
        start = time.perf_counter()
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
        share.seconds += time.perf_counter() - start
