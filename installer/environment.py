"""Keeps a virtual environment in the checkout installed and up to date. Needs only Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The installer shares two modules with the program, and both need only the standard library.
sys.path.append(str(ROOT / "daemon"))

from memeveil.computer import System, has_usable_nvidia_card  # noqa: E402
from memeveil.files import move_into_place, use_utf8_in_pipes  # noqa: E402

__all__ = [
    "ROOT",
    "ensure_environment",
    "ensure_test_environment",
    "has_usable_nvidia_card",
    "move_into_place",
    "require_supported_system",
    "use_utf8_in_pipes",
]


def require_supported_system() -> None:
    if problem := System.here().problem:
        raise SystemExit(problem)


def ensure_environment(name: str, extras: list[str]) -> Path:
    """Makes or updates an environment, and returns its Python. Only new dependencies need the network."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        raise SystemExit("memeveil needs Python 3.11 or later. Get it from python.org, then run this again.")
    require_supported_system()
    folder = ROOT / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python

    print(f"Installing into {folder}. The first time takes a few minutes.", flush=True)
    try:
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError as error:
        raise SystemExit("This Python cannot make environments. On Debian, install python3-venv.") from error
    project = f".[{','.join(extras)}]" if extras else "."
    # The newest OpenCV has no wheel for some Macs, and would be compiled.
    install = [str(python), "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", project]
    if subprocess.call(install, cwd=ROOT):
        raise SystemExit("The install failed; pip's reason is above. Check the network, then run this again.")
    stamp.write_text(wanted)
    return python


def ensure_test_environment() -> Path:
    return ensure_environment(".venv-test", ["systems", "easyocr", "test"])
