"""Installs all that the checks need, then runs them: `python3 installer/check.py`."""

import subprocess
import sys
from pathlib import Path

from browsers import ensure_browsers
from environment import ROOT, ensure_test_environment
from wine import ensure_wine


def main() -> int:
    python = str(ensure_test_environment())
    ensure_browsers()
    if why_not := ensure_wine(Path(python)):
        print(f"{why_not} Its tests will be skipped.")
    checks = [
        [python, "-m", "ruff", "check"],
        [python, "-m", "ruff", "format", "--check"],
        [python, "-m", "mypy"],
        [str(Path(python).with_name("lint-imports")), "--no-cache"],
        ["npm", "run", "lint"],
        ["npm", "run", "types"],
        [python, "-m", "pytest", "-q"],
    ]
    failed = []
    for check in checks:
        name = " ".join(check).removeprefix(f"{python} -m ")
        print(f"\n$ {name}", flush=True)
        if subprocess.call(check, cwd=ROOT):
            failed.append(name)
    if failed:
        print(f"\nFailed: {'; '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
