"""Sets memeveil up if need be, and starts it: `python3 installer/start.py [COMMAND ...]`."""

import os
import platform
import shutil
import signal
import subprocess
import sys

from environment import ensure_environment


def has_nvidia_card() -> bool:
    """On the systems that ONNX Runtime's CUDA build exists for."""
    lister = shutil.which("nvidia-smi")
    if lister is None or platform.machine() not in ("x86_64", "AMD64"):
        return False
    return b"GPU" in subprocess.run([lister, "--list-gpus"], capture_output=True, check=False).stdout[:3]


def main() -> int:
    python = ensure_environment(".venv", ["gpu"] if has_nvidia_card() else [])
    command = [str(python), "-m", "memeveil", *sys.argv[1:]]
    if os.name == "posix":
        os.execv(python, command)
    signal.signal(signal.SIGINT, lambda _number, _frame: None)  # Ctrl+C is for the filter to handle.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
