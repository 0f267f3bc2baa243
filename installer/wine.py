"""Runs the Windows build under Wine, whole: `python3 installer/wine.py [PYTEST OPTIONS]`.

It installs what that needs first. The test command uses the same tools for a short form of the run.
"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from browsers import ensure_browsers, install_from_conda_forge, install_with_apt, run_step
from environment import ROOT, ensure_test_environment

TOOLS = ROOT / ".tools" / "windows"
LINKER = "x86_64-w64-mingw32-ld"
PACKAGES = ["wine", "wine64", "binutils-mingw-w64-x86-64"]
# Libraries written in Rust ask it for random bytes, and Wine 8 lacks it.
RANDOM_DLL = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# Wine 8 lacks that call, and without it shutil copies a file by reading it.
WITHOUT_COPY_FILE_2 = "import _winapi\ndel _winapi.CopyFile2\n"


def ensure_wine(python: Path) -> str | None:
    """Installs Wine, and a Python and a uv for Windows. Returns why it cannot, if it cannot."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return "The run under Wine needs Linux on x64."
    if not (shutil.which("wine") and shutil.which(LINKER)):
        if not shutil.which("apt-get"):
            return "The run under Wine needs 64-bit Wine and MinGW's binutils."
        install_with_apt(PACKAGES)
    if not (TOOLS / "ready").exists():
        if not shutil.which("micromamba"):
            return "The run under Wine needs micromamba, to get conda-forge's Python for Windows."
        _install_windows_tools(python)
    return None


def _install_windows_tools(python: Path) -> None:
    shutil.rmtree(TOOLS, ignore_errors=True)
    home = TOOLS / "python"
    install_from_conda_forge(home, "--platform", "win-64", "python=3.12")
    # Its call to WMI aborts in Wine 8. And its C++ runtime would hide that an install must bring one.
    for path in [home / "DLLs" / "_wmi.pyd", *home.rglob("msvcp140*.dll")]:
        path.unlink()
    (home / "Lib" / "sitecustomize.py").write_text(WITHOUT_COPY_FILE_2)
    for_windows = ["--python", str(python), "--python-platform", "windows", "--target", str(TOOLS / "uv")]
    run_step(str(python), "-m", "uv", "pip", "install", "-q", *for_windows, "uv")
    (exports := TOOLS / "random.def").write_text(RANDOM_DLL)
    run_step(LINKER, "--shared", "-e", "0", "-o", str(TOOLS / "bcryptprimitives.dll"), str(exports))
    (TOOLS / "ready").touch()


def main() -> int:
    python = ensure_test_environment()
    ensure_browsers()
    if problem := ensure_wine(python):
        raise SystemExit(problem)
    return subprocess.call([str(python), "-m", "pytest", "tests/windows", "--whole", *sys.argv[1:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
