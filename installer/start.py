"""Sets memeveil up if need be, and starts it: `python3 installer/start.py [COMMAND ...]`."""

import os
import signal
import subprocess
import sys

from environment import ensure_environment, has_usable_nvidia_card


def main() -> int:
    python = ensure_environment(".venv", ["gpu"] if has_usable_nvidia_card() else [])
    command = [str(python), "-m", "memeveil", *sys.argv[1:]]
    if os.name == "posix":
        os.execv(python, command)
    signal.signal(signal.SIGINT, lambda _number, _frame: None)  # Ctrl+C is for the filter to handle.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
