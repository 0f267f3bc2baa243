"""One worker process, and the pipe over which its calls and their answers pass in any order."""

import asyncio
import itertools
import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from memeveil.service.worker_process import NEWS, Loader, serve

# What it is, and its content.
Message = tuple[str, Any]
GONE: Message = ("gone", None)


class Link:
    def __init__(self, load: Loader, cpu_only: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(far_end, load, cpu_only), daemon=True)
        self._process.start()
        far_end.close()
        self.pid = self._process.pid
        # What it says while it loads.
        self.news: asyncio.Queue[Message] = asyncio.Queue()
        self._numbers = itertools.count(NEWS + 1)
        self._answers: dict[int, asyncio.Future[Message]] = {}
        # A large image fills the pipe, and sending then blocks.
        self._sender = ThreadPoolExecutor(1)
        self._is_gone = False
        threading.Thread(
            target=self._listen, args=[asyncio.get_running_loop().call_soon_threadsafe], daemon=True
        ).start()

    @property
    def is_alive(self) -> bool:
        return not self._is_gone and self._process.is_alive()

    def ask(self, method: str, arguments: tuple[object, ...]) -> asyncio.Future[Message]:
        self._answers[number := next(self._numbers)] = answer = asyncio.Future[Message]()
        self._sender.submit(self._pipe.send, (number, method, arguments))
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._sender.shutdown(cancel_futures=True)
        self._end()

    def _listen(self, on_the_loop: Callable[..., object]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(EOFError, OSError):
                while True:
                    on_the_loop(self._deliver, *self._pipe.recv())
            on_the_loop(self._end)

    def _deliver(self, number: int, message: Message) -> None:
        if number == NEWS:
            self.news.put_nowait(message)
        elif answer := self._answers.pop(number, None):
            answer.set_result(message)

    def _end(self) -> None:
        self._is_gone = True
        for number in [NEWS, *self._answers]:
            self._deliver(number, GONE)
