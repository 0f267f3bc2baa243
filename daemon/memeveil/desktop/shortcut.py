"""Saves a Windows shortcut through IShellLinkW. WScript.Shell loses letters outside the code page."""

import ctypes
import subprocess
import sys
import uuid
from pathlib import Path

assert sys.platform == "win32"

SHELL_LINK, I_SHELL_LINK_W, I_PERSIST_FILE = (
    uuid.UUID(f"{number}-0000-0000-c000-000000000046").bytes_le
    for number in ("00021401", "000214f9", "0000010b")
)
IN_PROCESS = 1
# Each method's place in its interface's table.
QUERY_INTERFACE, RELEASE = 0, 2
SET_ARGUMENTS, SET_ICON_LOCATION, SET_PATH = 11, 17, 20
SAVE = 6


def save_shortcut(path: Path, command: list[str], icon: Path) -> None:
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.oledll.ole32.CoInitialize(None)
    ctypes.oledll.ole32.CoCreateInstance(SHELL_LINK, None, IN_PROCESS, I_SHELL_LINK_W, ctypes.byref(link))
    _call(link, SET_PATH, command[0])
    _call(link, SET_ARGUMENTS, subprocess.list2cmdline(command[1:]))
    _call(link, SET_ICON_LOCATION, str(icon), 0)
    _call(link, QUERY_INTERFACE, I_PERSIST_FILE, ctypes.byref(file))
    _call(file, SAVE, str(path), 1)
    for interface in (file, link):
        _call(interface, RELEASE)


def _call(interface: ctypes.c_void_p, place: int, *arguments: object) -> None:
    """Calls a COM method. A failure raises OSError."""
    table = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p))).contents
    signature = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[ctypes.c_void_p] * (1 + len(arguments)))
    signature(table[place])(interface, *arguments)
