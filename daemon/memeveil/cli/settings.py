"""`memeveil settings`: opens the settings page, and starts the filter if it is off."""

import subprocess
import time
import webbrowser
from argparse import Namespace
from contextlib import suppress

from memeveil.cli.errors import CommandError
from memeveil.desktop.entries import own_command
from memeveil.desktop.remote import DaemonClient, NotRunning
from memeveil.desktop.screen import has_screen
from memeveil.home import data_folder, last_start_file

START_SECONDS = 60
POLL_SECONDS = 0.1


def main(arguments: Namespace) -> int:
    if arguments.print_url:
        print(_address())
        return 0
    try:
        _address()
    except NotRunning:
        _start_in_background()
    open_settings()
    return 0


def open_settings() -> None:
    address = _address()
    if not (has_screen() and webbrowser.open(address)):
        print(f"Open the settings at {address}")


def _address() -> str:
    return str(DaemonClient.of_this_account().post("address"))


def _start_in_background() -> None:
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    output = last_start_file()
    with output.open("w") as file:
        process = subprocess.Popen(
            own_command("run", "--background"),
            cwd=data_folder(),
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    for _ in range(round(START_SECONDS / POLL_SECONDS)):
        with suppress(NotRunning):
            _address()
            return
        if process.poll():
            break
        time.sleep(POLL_SECONDS)
    raise CommandError(f"The filter did not start. {output.read_text('utf-8', 'replace').strip()}")
