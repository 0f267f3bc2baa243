"""The folder that holds memeveil's Python and its environment. No user data is in it."""

import getpass
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from environment import ROOT, has_nvidia_card

PYTHONS = ("3.12", "3.11", "3.13")
SYSTEM_PYTHON = Path("/usr/bin/python3")
PATIENCE_SECONDS = 60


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
            text=True,
            check=True,
            **self.options,
        )
        return str(done.stdout).strip()

    def status(self) -> dict[str, Any]:
        return dict(json.loads(self.run("status")))

    def stop(self) -> None:
        """Stops the filter as a logout does, so images stay veiled until it is back."""
        if pid := self.status().get("pid"):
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

    def build(self, python: str | None, search_path: str | None = None) -> Path:
        """Builds an environment beside the one in use, which goes on working if this fails or is stopped."""
        new = Installed(self.folder / f"environment-{uuid.uuid4().hex[:8]}")
        project = f"{ROOT}[gpu]" if has_nvidia_card() else str(ROOT)
        print("Installing memeveil and its libraries.", flush=True)
        try:
            _uv("venv", "--no-project", "--python", python or self._own_python(search_path), new.folder)
            _uv("pip", "install", "--python", new.python, "--reinstall-package", "memeveil", project)
            (new.folder / ".lock").unlink(missing_ok=True)  # uv leaves it writable by everyone.
            new.run("--version")
        except BaseException:
            shutil.rmtree(new.folder, ignore_errors=True)
            raise
        return new.folder

    def switch_to(self, environment: Path) -> None:
        """Keeps one environment and removes the others. Nothing may run from those, or point at them."""
        (draft := self.folder / "current.part").write_text(environment.name)
        draft.replace(self.folder / "current.txt")
        for other in set(self.folder.glob("environment-*")) - {environment}:
            shutil.rmtree(other, ignore_errors=True)

    def _own_python(self, search_path: str | None) -> str:
        home = os.environ | {"UV_PYTHON_INSTALL_DIR": str(self.folder / "python")}
        version = _wanted_version()
        try:
            _uv(
                "python", "install", "--no-bin", "--no-registry", version, env=home, stderr=subprocess.DEVNULL
            )
            return _uv("python", "find", "--system", "--managed-python", version, env=home)
        except subprocess.CalledProcessError:
            print("No Python could be downloaded, so this computer's own is used.", flush=True)
            path = os.environ | {"PATH": search_path or os.environ["PATH"]}
            return _uv("python", "find", "--system", "--no-managed-python", ">=3.11", env=path)


def _wanted_version() -> str:
    """Picks a Python: on Linux the system's if it will do, so that the tray can borrow its PyGObject."""
    system = SYSTEM_PYTHON.resolve().name.removeprefix("python")
    return system if system in PYTHONS else PYTHONS[0]


def _uv(*arguments: object, **options: Any) -> str:
    command = [shutil.which("uv") or "uv", "--quiet", *map(str, arguments)]
    return str(
        subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout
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
