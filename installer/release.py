"""Installs what a release needs, then makes one: `python3 installer/release.py [--out DIR]`."""

import subprocess
import sys

from browsers import ensure_browsers
from environment import ROOT, ensure_test_environment


def main() -> int:
    python = ensure_test_environment()
    ensure_browsers()
    return subprocess.call([str(python), "-m", "release", *sys.argv[1:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
