"""The folder that holds memeveil's Python and its environment. No user data is in it."""

import getpass
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from environment import ROOT, has_usable_nvidia_card, move_into_place

PYTHONS = ("3.12", "3.11", "3.13")
SYSTEM_PYTHON = Path("/usr/bin/python3")
PATIENCE_SECONDS = 60
RELEASE_SECONDS = 15


@dataclass(frozen=True)
class Installed:
    """One environment, and how to run its commands: as whom, and with what variables."""

    folder: Path
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def command(self, *arguments: object) -> list[str]:
        return [str(self.python), "-P", "-m", "memeveil", *map(str, arguments)]

    def run(self, *arguments: object, typed: str = "") -> str:
        done = subprocess.run(
            self.command(*arguments),
            input=typed,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
            **self.options,
        )
        return str(done.stdout).strip()

    def prove(self) -> None:
        """Gets the models and judges two pictures. The command itself says what is missing."""
        try:
            print(self.run("selftest"), flush=True)
        except subprocess.CalledProcessError as error:
            raise SystemExit(
                "Stopped: memeveil could not judge a picture, so nothing was installed or changed. "
                "Mend what is named above, then run this again."
            ) from error

    def status(self) -> dict[str, Any]:
        return dict(json.loads(self.run("status")))

    def stop(self) -> None:
        """Stops the filter as a logout does, so images stay veiled until it is back."""
        if pid := self.status().get("pid"):
            with suppress(OSError):  # It may be ending already, or be a service that was told to.
                os.kill(pid, signal.SIGTERM)
            self.await_state(running=False)

    def await_state(self, *, running: bool) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (self.status()["state"] != "off") != running:
            if time.monotonic() > deadline:
                raise SystemExit(f"memeveil did not {'start' if running else 'stop'}.")
            time.sleep(0.2)


@dataclass(frozen=True)
class Program:
    folder: Path

    def current(self) -> Path | None:
        pointer = self.folder / "current.txt"
        return self.folder / pointer.read_text() if pointer.exists() else None

    @contextmanager
    def building(self, python: str | None, search_path: str | None = None) -> Iterator[Path]:
        """Builds an environment beside the one in use. It is removed if the block fails or is stopped."""
        new = Installed(self.folder / f"environment-{uuid.uuid4().hex[:8]}")
        extra, size = ("[gpu]", "1.7 GB") if has_usable_nvidia_card() else ("", "0.4 GB")
        print(f"Installing memeveil. Its libraries are a download of up to {size}.", flush=True)
        try:
            _uv("venv", "--no-project", "--python", python or self._own_python(search_path), new.folder)
            with tempfile.TemporaryDirectory() as built:
                _uv("build", "--wheel", "--python", new.python, "--out-dir", built, ROOT)
                [wheel] = Path(built).glob("*.whl")
                # With wheels only, uv takes an older release where the newest would need a compiler.
                wanted = ["--python", new.python, "--only-binary", ":all:", f"{wheel}{extra}"]
                _uv("pip", "install", *wanted, quiet=not sys.stderr.isatty())
            (new.folder / ".lock").unlink(missing_ok=True)  # uv leaves it writable by everyone.
            yield new.folder
        except BaseException:
            shutil.rmtree(new.folder, ignore_errors=True)
            raise

    def switch_to(self, environment: Path) -> None:
        """Keeps one environment and removes the others. Nothing may run from those, or point at them."""
        (draft := self.folder / "current.part").write_text(environment.name)
        move_into_place(draft, self.folder / "current.txt")
        for other in set(self.folder.glob("environment-*")) - {environment}:
            with suppress(OSError):
                remove_tree(other)

    def _own_python(self, search_path: str | None) -> str:
        home = os.environ | {"UV_PYTHON_INSTALL_DIR": str(self.folder / "python")}
        version = wanted_python(sys.platform)
        try:
            _uv(
                "python", "install", "--no-bin", "--no-registry", version, env=home, stderr=subprocess.DEVNULL
            )
            return _uv("python", "find", "--system", "--managed-python", version, env=home)
        except subprocess.CalledProcessError:
            print("No Python could be downloaded, so this computer's own is used.", flush=True)
            path = os.environ | {"PATH": search_path or os.environ["PATH"]}
            return _uv("python", "find", "--system", "--no-managed-python", ">=3.11", env=path)


def wanted_python(platform: str) -> str:
    """Picks a Python: on Linux the system's if it will do, so that the tray can borrow its PyGObject."""
    if platform == "win32":  # Also on Arm, for which some libraries have no wheel.
        return f"cpython-{PYTHONS[0]}-windows-x86_64-none"
    system = SYSTEM_PYTHON.resolve().name.removeprefix("python")
    return system if system in PYTHONS else PYTHONS[0]


def remove_tree(folder: Path) -> None:
    """Waits for the tray and the worker to end: Windows deletes no file that a program runs from."""
    deadline = time.monotonic() + RELEASE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return shutil.rmtree(folder)
        time.sleep(0.2)
    shutil.rmtree(folder)


def _uv(*arguments: object, quiet: bool = True, **options: Any) -> str:
    command = [shutil.which("uv") or "uv", *(["--quiet"] if quiet else []), *map(str, arguments)]
    return str(
        subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, **options).stdout
    ).strip()


def ask(question: str, *, secret: bool = False) -> str:
    if secret and sys.stdin.isatty():
        return getpass.getpass(question)
    print(question, end="" if sys.stdin.isatty() else "\n", flush=True)
    return sys.stdin.readline().rstrip("\r\n")


def may_delete(data: Path) -> bool:
    answer = ask(f"Also delete the settings, corrections and log in {data}? [y/N] ").strip().lower()
    if answer not in ("y", "yes"):
        print("They are kept, and a later install will find them.")
    return answer in ("y", "yes")
