"""Keeps a virtual environment in the checkout installed and up to date. Needs only Python."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def has_nvidia_card() -> bool:
    """Looks for an NVIDIA card, on the systems that ONNX Runtime's CUDA build exists for."""
    lister = shutil.which("nvidia-smi")
    if lister is None or platform.machine() not in ("x86_64", "AMD64"):
        return False
    return b"GPU" in subprocess.run([lister, "--list-gpus"], capture_output=True, check=False).stdout[:3]


def ensure_environment(name: str, extras: list[str]) -> Path:
    """Makes or updates an environment, and returns its Python. Only new dependencies need the network."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        raise SystemExit("memeveil needs Python 3.11 or later. Get it from python.org, then run this again.")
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
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--editable", project], cwd=ROOT):
        raise SystemExit("The install failed; pip's reason is above. Check the network, then run this again.")
    stamp.write_text(wanted)
    return python
