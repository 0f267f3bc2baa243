"""The launcher in the system's menu, and start at login, in each system's own format."""

import io
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
from PIL import Image

from memeveil.desktop.extension import SOURCE
from memeveil.files import move_into_place
from memeveil.home import chosen_home

LABEL = "local.memeveil"
ICON = SOURCE / "icons" / "128.png"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def own_command(*arguments: str) -> list[str]:
    """Returns a command that runs this installation on this account's data, on Windows with no console."""
    python = (
        Path(sys.executable).with_name("pythonw.exe") if sys.platform == "win32" else Path(sys.executable)
    )
    home = chosen_home()
    return [str(python), "-P", "-m", "memeveil", *arguments, *(["--home", str(home)] if home else [])]


def desktop_entry(command: list[str], icon: Path) -> bytes:
    """Returns an entry by freedesktop.org's specification, which escapes a command twice."""

    def as_string(text: str) -> str:
        return text.replace("\\", "\\\\").replace("\n", "\\n")

    words = ('"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%") + '"' for word in command)
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=memeveil",
        "Comment=Blurs harmful memes in the browser",
        f"Exec={as_string(' '.join(words))}",
        f"Icon={as_string(str(icon))}",
        "Categories=Utility;",
    ]
    return "\n".join([*lines, ""]).encode()


def launch_agent(command: list[str]) -> bytes:
    """Returns a launchd agent that starts again after a crash, and not after a quit, which exits with 0."""
    keys = {"RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}, "ProcessType": "Interactive"}
    return plistlib.dumps({"Label": LABEL, "ProgramArguments": command, **keys})


def application_bundle(command: list[str]) -> dict[str, bytes]:
    info = {
        "CFBundleName": "memeveil",
        "CFBundleIdentifier": LABEL,
        "CFBundleExecutable": "memeveil",
        "CFBundleIconFile": "memeveil.icns",
        "CFBundlePackageType": "APPL",
        "LSUIElement": True,
        # A script has no architecture, and macOS would ask for Rosetta to run it.
        "LSArchitecturePriority": ["arm64", "x86_64"],
        "LSRequiresNativeExecution": True,
    }
    return {
        "Contents/Info.plist": plistlib.dumps(info),
        "Contents/MacOS/memeveil": f"#!/bin/sh\nexec {shlex.join(command)}\n".encode(),
        "Contents/Resources/memeveil.icns": _icon_as("ICNS"),
    }


def starts_at_login() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, "memeveil"))
        return False
    return _login_file().exists()


def set_start_at_login(wanted: bool) -> None:
    command = own_command("run", "--background", "--alert")
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            if wanted:
                winreg.SetValueEx(key, "memeveil", 0, winreg.REG_SZ, subprocess.list2cmdline(command))
            elif starts_at_login():
                winreg.DeleteValue(key, "memeveil")
    elif not wanted:
        _login_file().unlink(missing_ok=True)
    else:
        _write(
            _login_file(), launch_agent(command) if sys.platform == "darwin" else desktop_entry(command, ICON)
        )


def set_launcher(wanted: bool) -> None:
    command = own_command("settings", "--alert")
    if sys.platform == "win32":
        from memeveil.desktop.shortcut import save_shortcut

        link = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/memeveil.lnk")
        link.unlink(missing_ok=True)
        if wanted:
            _write(icon := Path(sys.prefix, "memeveil.ico"), _icon_as("ICO"))
            link.parent.mkdir(parents=True, exist_ok=True)
            save_shortcut(link, command, icon)
    elif sys.platform == "darwin":
        bundle = Path.home() / "Applications" / "memeveil.app"
        shutil.rmtree(bundle, ignore_errors=True)
        for name, content in application_bundle(command).items() if wanted else []:
            _write(bundle / name, content)
            (bundle / name).chmod(0o755 if "MacOS" in name else 0o644)
    else:
        entry = platformdirs.user_data_path() / "applications" / "memeveil.desktop"
        entry.unlink(missing_ok=True)
        if wanted:
            _write(entry, desktop_entry(command, ICON))


def _login_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    return platformdirs.user_config_path() / "autostart" / "memeveil.desktop"


def _icon_as(kind: str) -> bytes:
    Image.open(ICON).save(file := io.BytesIO(), kind)
    return file.getvalue()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_bytes(content)
    move_into_place(draft, path)
