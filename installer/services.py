"""How each system runs a family install's daemon: from boot, under an account that no child has."""

import ctypes
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

LOCAL_SERVICE, ADMINISTRATORS, SYSTEM = "S-1-5-19", "S-1-5-32-544", "S-1-5-18"


def _run(*command: object, check: bool = True) -> bool:
    hushed = None if check else subprocess.DEVNULL
    return (
        subprocess.run([*map(str, command)], check=check, stdout=subprocess.DEVNULL, stderr=hushed).returncode
        == 0
    )


class _Unix:
    account: str
    data: Path
    definition: Path

    @property
    def variables(self) -> dict[str, str]:
        # The program's folder cannot be written to, so bytecode goes beside the data.
        return {"HOME": str(self.data), "PYTHONPYCACHEPREFIX": str(self.data / "cache" / "bytecode")}

    def is_administrator(self) -> bool:
        return os.geteuid() == 0

    def prepare_data(self) -> None:
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.chown(self.data, self.account, self.account)

    def run_options(self) -> dict[str, Any]:
        variables = self.variables | {"MEMEVEIL_HOME": str(self.data), "PATH": os.defpath}
        return {"user": self.account, "group": self.account, "extra_groups": [], "env": variables, "cwd": "/"}

    def unregister(self) -> None:
        self.definition.unlink(missing_ok=True)

    def delete_data(self) -> None:
        shutil.rmtree(self.data)


class Systemd(_Unix):
    account = "memeveil"
    program, data = Path("/opt/memeveil"), Path("/var/lib/memeveil")
    definition = Path("/etc/systemd/system/memeveil.service")

    def text(self, command: list[str]) -> str:
        lines = [
            "[Unit]",
            "Description=memeveil, a filter for harmful memes",
            "[Service]",
            f"User={self.account}",
            *(f"Environment={name}={value}" for name, value in self.variables.items()),
            f"ExecStart={' '.join(command)}",
            # Also after a quit: nobody here has a launcher with which to start it again.
            "Restart=always",
            "NoNewPrivileges=yes",
            "ProtectSystem=strict",
            "ProtectHome=read-only",
            "PrivateTmp=yes",
            f"ReadWritePaths={self.data}",
            "[Install]",
            "WantedBy=multi-user.target",
        ]
        return "\n".join([*lines, ""])

    def prepare_data(self) -> None:
        if not _run("id", self.account, check=False):
            _run(
                "useradd",
                "--system",
                "--user-group",
                "--home-dir",
                self.data,
                "--shell",
                "/usr/sbin/nologin",
                self.account,
            )
        super().prepare_data()

    def start(self, command: list[str]) -> None:
        self.definition.parent.mkdir(parents=True, exist_ok=True)
        self.definition.write_text(self.text(command))
        if self._is_init():
            _run("systemctl", "daemon-reload")
            _run("systemctl", "enable", "--now", self.definition.name)
        else:
            print(f"systemd is not running, so have your init system start what {self.definition} names.")
            quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.Popen(command, start_new_session=True, **(self.run_options() | quiet))

    def stop(self) -> None:
        if self._is_init():
            _run("systemctl", "disable", "--now", self.definition.name, check=False)

    def delete_data(self) -> None:
        super().delete_data()
        _run("userdel", self.account, check=False)

    def _is_init(self) -> bool:
        return Path("/run/systemd/system").is_dir()


class Launchd(_Unix):
    account = "daemon"
    program, data = Path("/Library/memeveil"), Path("/Library/Application Support/memeveil")
    definition = Path("/Library/LaunchDaemons/local.memeveil.plist")
    policy_file = "macos.mobileconfig"

    def text(self, command: list[str]) -> str:
        job = {"Label": self.definition.stem, "ProgramArguments": command, "UserName": self.account}
        keys = {"EnvironmentVariables": self.variables, "KeepAlive": True, "ProcessType": "Interactive"}
        return plistlib.dumps(job | keys).decode()

    def start(self, command: list[str]) -> None:
        self.definition.write_text(self.text(command))
        _run("launchctl", "bootstrap", "system", self.definition)

    def stop(self) -> None:
        _run("launchctl", "bootout", "system", self.definition, check=False)


class TaskScheduler:
    program = Path(os.environ.get("PROGRAMFILES", ""), "memeveil")
    # Not in ProgramData, where any user could have made the folder first, and would own it.
    data = program.with_name("memeveil data")
    policy_file = "windows.reg"

    def text(self, command: list[str]) -> str:
        """Returns the task's XML. By default a task has a low priority, and ends on battery or in three days.

        A trigger repeats only once it has fired, so the boot's alone would restart nothing until a reboot.
        """
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <BootTrigger><Repetition><Interval>PT1M</Interval></Repetition></BootTrigger>
    <RegistrationTrigger><Repetition><Interval>PT1M</Interval></Repetition></RegistrationTrigger>
  </Triggers>
  <Principals><Principal id="Service"><UserId>{LOCAL_SERVICE}</UserId></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Service"><Exec>
    <Command>{escape(command[0])}</Command>
    <Arguments>{escape(subprocess.list2cmdline(command[1:]))}</Arguments>
  </Exec></Actions>
</Task>
"""

    def is_administrator(self) -> bool:
        return bool(getattr(ctypes, "windll").shell32.IsUserAnAdmin())  # noqa: B009 - only Windows declares it

    def prepare_data(self) -> None:
        self.data.mkdir(exist_ok=True)
        grants = (f"*{who}:(OI)(CI)F" for who in (LOCAL_SERVICE, ADMINISTRATORS, SYSTEM))
        _run("icacls", self.data, "/inheritance:r", "/grant:r", *grants)

    def run_options(self) -> dict[str, Any]:
        return {"env": os.environ | {"MEMEVEIL_HOME": str(self.data)}}

    def start(self, command: list[str]) -> None:
        (task := self.program / "task.xml").write_text(self.text(command), encoding="utf-16")
        _run("schtasks", "/Create", "/F", "/TN", "memeveil", "/XML", task)
        _run("schtasks", "/Run", "/TN", "memeveil")

    def stop(self) -> None:
        _run("schtasks", "/Change", "/TN", "memeveil", "/DISABLE", check=False)
        # Even an administrator may not be able to kill a process of Local Service.
        _run("schtasks", "/End", "/TN", "memeveil", check=False)

    def unregister(self) -> None:
        _run("schtasks", "/Delete", "/F", "/TN", "memeveil", check=False)

    def delete_data(self) -> None:
        shutil.rmtree(self.data)


SERVICE: Systemd | Launchd | TaskScheduler = (
    TaskScheduler() if sys.platform == "win32" else Launchd() if sys.platform == "darwin" else Systemd()
)
