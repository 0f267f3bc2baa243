import asyncio
import signal
import socket
import threading
from contextlib import ExitStack

from memeveil.cli import event_loop


def test_a_crowd_is_turned_away_and_the_listener_serves_again_afterwards(monkeypatch):
    monkeypatch.setattr(event_loop, "MOST_CONNECTIONS", 3)
    listener = event_loop.BoundedListener(socket.create_server(("127.0.0.1", 0)))
    greetings = []

    async def greet(reader, writer):
        writer.write(b"hello")
        await reader.read()
        writer.close()

    async def visit(stack):
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        stack.callback(writer.close)
        return await reader.read(5)

    async def serve():
        assert isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop)
        server = await asyncio.start_server(greet, sock=listener)
        async with asyncio.timeout(60):
            with ExitStack() as stack:
                greetings.extend([await visit(stack) for _ in range(4)])
            with ExitStack() as stack:
                while not await visit(stack):
                    await asyncio.sleep(0.01)
        server.close()

    event_loop.run_loop(serve())
    assert greetings == [b"hello"] * 3 + [b""]


def test_a_signal_wakes_a_loop_that_has_nothing_to_do():
    """Raised on another thread, it interrupts no select, as on Windows."""

    async def wait_for_it():
        loop, heard = asyncio.get_running_loop(), asyncio.Event()
        before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(heard.set))
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        try:
            async with asyncio.timeout(60):
                await heard.wait()
        finally:
            signal.signal(signal.SIGINT, before)

    event_loop.run_loop(wait_for_it())
