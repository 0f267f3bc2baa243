"""Shows a failure to someone who started memeveil with no console to read it in."""

import ctypes
import shutil
import subprocess
import sys

TITLE = "memeveil could not start"
# MB_ICONERROR | MB_SETFOREGROUND
MESSAGE_BOX = 0x10 | 0x10000
# The texts come as arguments, so that neither is ever read as code.
APPLESCRIPT = ("on run {title, cause}", "display alert title message cause as critical", "end run")


def dialog_commands(message: str, system: str) -> list[list[str]]:
    """Lists the programs that could show it, the best first."""
    if system == "darwin":
        return [["osascript", *(word for line in APPLESCRIPT for word in ("-e", line)), TITLE, message]]
    return [
        ["zenity", "--error", "--no-markup", f"--title={TITLE}", f"--text={message}"],
        ["kdialog", "--title", TITLE, "--error", message],
        ["notify-send", "--urgency=critical", "--", TITLE, message],
        ["xmessage", f"{TITLE}: {message}"],
    ]


def alert(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, TITLE, MESSAGE_BOX)
    elif command := next((c for c in dialog_commands(message, sys.platform) if shutil.which(c[0])), None):
        subprocess.run(command, check=False)
