"""Puts the command `memeveil` where a terminal finds it."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

from environment import move_into_place
from program import Installed, Program

if sys.platform == "win32":
    import winreg

    HWND_BROADCAST, WM_SETTINGCHANGE, ABORT_IF_HUNG = 0xFFFF, 0x1A, 2

    def add_command(program: Program, installed: Installed) -> None:
        (folder := program.folder / "bin").mkdir(exist_ok=True)
        shutil.copy(installed.python.with_name("memeveil.exe"), draft := folder / "memeveil.part")
        move_into_place(draft, folder / "memeveil.exe")
        _set_on_path(str(folder), wanted=True)

    def remove_command(program: Program) -> None:
        _set_on_path(str(program.folder / "bin"), wanted=False)

    def _set_on_path(folder: str, *, wanted: bool) -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                path, kind = winreg.QueryValueEx(key, "Path")
            except FileNotFoundError:
                path, kind = "", winreg.REG_EXPAND_SZ
            others = [each for each in path.split(os.pathsep) if each and each != folder]
            winreg.SetValueEx(key, "Path", 0, kind, os.pathsep.join([*others, folder] if wanted else others))
        # Or new terminals would get the old PATH until the next login.
        ctypes.windll.user32.SendMessageTimeoutW(
            HWND_BROADCAST, WM_SETTINGCHANGE, 0, "Environment", ABORT_IF_HUNG, 1000, None
        )

else:
    LINK = Path.home() / ".local" / "bin" / "memeveil"

    def add_command(program: Program, installed: Installed) -> None:
        remove_command(program)
        if not os.path.lexists(LINK):
            LINK.parent.mkdir(parents=True, exist_ok=True)
            LINK.symlink_to(installed.python.with_name("memeveil"))

    def remove_command(program: Program) -> None:
        if LINK.is_symlink() and LINK.readlink().is_relative_to(program.folder):
            LINK.unlink()
