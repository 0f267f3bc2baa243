"""The daemon's event loop: the selector on every system, with what it needs on Windows.

Windows' default loop closes its listener for good when one client resets a connection (python/cpython#93821).
"""

import asyncio
import signal
import socket
import sys
from collections.abc import Coroutine
from typing import Any

# Python's select takes 512 sockets on Windows, and one more ends the loop.
MOST_CONNECTIONS = 480


class BoundedListener(socket.socket):
    """Turns connections away while too many are open."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(fileno=listener.detach())
        self._open: list[socket.socket] = []

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self._open = [each for each in self._open if each.fileno() != -1]
        if len(self._open) >= MOST_CONNECTIONS:
            connection.close()
            raise BlockingIOError
        self._open.append(connection)
        return connection, address


def fit_for_select(listener: socket.socket) -> socket.socket:
    return BoundedListener(listener) if sys.platform == "win32" else listener


def run_loop(work: Coroutine[Any, Any, None]) -> None:
    waker, woken = socket.socketpair()
    with waker, woken, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        # On Windows Ctrl+C does not interrupt a select, so the signal is also written to a socket.
        waker.setblocking(False)
        runner.get_loop().add_reader(woken, woken.recv, 64)
        before = signal.set_wakeup_fd(waker.fileno())
        try:
            runner.run(work)
        finally:
            signal.set_wakeup_fd(before)
