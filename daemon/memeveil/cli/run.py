"""`memeveil run`: the daemon."""

import asyncio
import signal
import socket
from argparse import Namespace

from filelock import FileLock, Timeout

from memeveil.cli.errors import CommandError
from memeveil.cli.extension import loading_steps, write_folder
from memeveil.cli.progress import print_progress
from memeveil.models.pack import Pack
from memeveil.server.app import HOST, Server, listen
from memeveil.server.pairing import new_code
from memeveil.service.service import Service
from memeveil.service.worker import Worker
from memeveil.service.worker_process import Loader, PackLoader
from memeveil.store.home import data_folder, models_folder
from memeveil.store.store import Store


def main(arguments: Namespace) -> int:
    pack = Pack.open(arguments.model)
    return run_daemon(pack, PackLoader(pack, models_folder()), arguments.port)


def run_daemon(pack: Pack, load: Loader, port: int | None) -> int:
    store = Store(data_folder())
    try:
        with FileLock(data_folder() / "daemon.lock", timeout=0):
            listener = _listen(port or store.port())
            store.save_port(listener.getsockname()[1])
            asyncio.run(_serve(Service(pack, Worker(load), store), listener))
    except Timeout as error:
        raise CommandError(
            f"The filter is running on port {store.port()}. Use that one, or stop it first."
        ) from error
    return 0


def _listen(port: int | None) -> socket.socket:
    try:
        return listen(port)
    except OSError as error:
        cause = "is not allowed" if isinstance(error, PermissionError) else "is in use"
        raise CommandError(
            f"Port {port} {cause}. Close the program that holds it, or choose another port with "
            "`memeveil run --port N` and pair your browsers again with `memeveil pair`."
        ) from error


async def _serve(service: Service, listener: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    stopped_by: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(
            number, lambda received, _frame: loop.call_soon_threadsafe(stopped_by.put_nowait, received)
        )
    server = Server(service, listener)
    await server.start()
    service.worker.watchers.append(print_progress)
    starting, stopping = asyncio.create_task(service.start()), asyncio.create_task(stopped_by.get())
    try:
        await asyncio.wait([starting, stopping], return_when=asyncio.FIRST_COMPLETED)
        if starting.done():
            starting.result()
            print(
                f"memeveil is ready on {HOST}:{server.port}, judging on the {service.worker.status.provider}."
            )
            _offer_extension(service.store, server.port)
            await stopping
    finally:
        # Only Ctrl+C lifts the veils. A logout or an upgrade sends SIGTERM, and is no wish to see everything.
        await server.stop(on_purpose=stopping.done() and stopping.result() == signal.SIGINT)
        service.close()


def _offer_extension(store: Store, port: int) -> None:
    """Until a browser is paired, each start leaves a self-pairing extension and says how to load it."""
    if store.pairings():
        return
    folder = data_folder() / "extension"
    write_folder("chromium", folder, new_code(store, port))
    print(f"\nNo browser is paired yet.\n{loading_steps('chromium', folder)}")
    print("\nLeave this running. Ctrl+C stops the filter.")
