"""A family install with real accounts and browsers. Only this test's own mounts see its changes."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from installer import browsers
from memeveil.models.model_cache import ModelCache
from memeveil.models.pack import Pack
from tests.browser.rig import drivers
from tests.browser.rig.screen import Screen
from tests.browser.rig.waiting import until
from tests.support.daemon import PIN, ROOT, SHARED_MODELS

CHILD = "memeveil-test-child"
COVERED = ["/etc", "/opt", "/var/lib", "/var/log"]
DRIVERS = {"chromium": "chromedriver", "firefox": "geckodriver"}
OTHER_POLICY = {"policies": {"DisableTelemetry": True, "DisableSafeMode": False}}


class Computer:
    def __init__(self, holder):
        self.root = Path(f"/proc/{holder.pid}/root")
        self.entering = ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt"]

    def run(self, *command, typed=""):
        variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"}
        return subprocess.run(
            [*self.entering, *command],
            env=variables,
            input=typed,
            capture_output=True,
            text=True,
            timeout=900,
        )

    def as_child(self, *command):
        return self.run(
            "setpriv", "--reset-env", "--clear-groups", f"--reuid={CHILD}", f"--regid={CHILD}", *command
        )

    def install(self, *options, typed=""):
        done = self.run(
            "sh",
            ROOT / "installer/install.sh",
            "--family",
            "--python",
            "/usr/bin/python3",
            *options,
            typed=typed,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def give_models(self):
        """Spares the installer's proof a download and a build."""
        built = set(map(ModelCache(SHARED_MODELS).find, Pack.open().manifest.every_stage)) - {None}
        (folder := self.root / "var/lib/memeveil").mkdir(mode=0o700)
        (folder := folder / "cache" / "models").mkdir(parents=True)
        for path in [*SHARED_MODELS.glob("*.copy"), *built, *(each.with_suffix(".sha256") for each in built)]:
            shutil.copyfile(path, folder / path.name)

    @property
    def pid(self):
        return json.loads((self.root / "var/lib/memeveil/daemon.json").read_text())["pid"]


@pytest.fixture
def computer(tmp_path, real_judge):
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("making accounts in a mount namespace needs root")
    if subprocess.run(["/usr/bin/python3", "-c", "import tomllib"]).returncode:
        pytest.skip("other accounts need the system's Python, and it is older than 3.11")
    mounts = [f"mount -t tmpfs tmpfs {tmp_path}", "mount -t tmpfs tmpfs /run"]
    for number, folder in enumerate(COVERED):
        upper, work = tmp_path / f"upper{number}", tmp_path / f"work{number}"
        mounts += [
            f"mkdir {upper} {work}",
            f"mount -t overlay overlay -o lowerdir={folder},upperdir={upper},workdir={work} {folder}",
        ]
    script = " && ".join([*mounts, "echo mounted", "exec cat"])
    with subprocess.Popen(
        ["unshare", "--mount", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system cannot lay an overlay over its own folders")
        computer = Computer(holder)
        computer.give_models()
        yield computer
        if (computer.root / "opt/memeveil/current.txt").exists():
            computer.install("--remove")


def policy_seen_by(engine, computer, tmp_path, screen, monkeypatch):
    """Starts the browser under the installed policies, with an extension that holds no code."""
    wrapper = tmp_path / f"{engine}.sh"
    wrapper.write_text(
        f'#!/bin/sh\nexec {shlex.join([*computer.entering, browsers.find(DRIVERS[engine])])} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setattr(
        drivers, "find", lambda name: str(wrapper) if name == DRIVERS[engine] else browsers.find(name)
    )
    driver, origin = drivers.STARTERS[engine](
        f"/opt/memeveil/extension/{engine}", tmp_path / engine, screen.environment
    )
    try:
        driver.switch_to.new_window("tab")
        until(
            lambda: (
                driver.get(f"{origin}/ui/options.html")
                or driver.execute_script("return Boolean(globalThis.chrome?.storage)")
            )
        )
        return until(
            lambda: driver.execute_script("return chrome.storage.local.get().then(({ policy }) => policy)")
        )
    finally:
        driver.quit()


def test_a_child_can_use_it_and_can_change_none_of_it(computer, tmp_path_factory, monkeypatch):
    assert computer.run("useradd", "--user-group", "--no-create-home", CHILD).returncode == 0
    firefox_file = computer.root / "etc/firefox/policies/policies.json"
    firefox_file.parent.mkdir(parents=True, exist_ok=True)
    firefox_file.write_text(json.dumps(OTHER_POLICY))
    printed = computer.install(typed=PIN)
    assert "It works" in printed and "recovery code" in printed
    pid = computer.pid
    assert computer.run("stat", "--format=%U", f"/proc/{pid}").stdout == "memeveil\n"

    ours = [
        "/opt/memeveil",
        "/etc/chromium/policies",
        "/etc/firefox/policies",
        "/etc/systemd/system/memeveil.service",
    ]
    looked = computer.as_child("find", *ours, "-writable")
    assert (looked.returncode, looked.stdout) == (0, "")
    for attempt in (["ls", "/var/lib/memeveil"], ["sh", "-c", f"kill -0 {pid}"]):
        assert computer.as_child(*attempt).returncode != 0
    assert computer.as_child("cat", "/opt/memeveil/extension/chromium/manifest.json").returncode == 0

    folder = tmp_path_factory.mktemp("family")
    with closing(Screen(folder)) as screen:
        for engine in DRIVERS:
            policy = policy_seen_by(engine, computer, folder, screen, monkeypatch)
            assert (policy["profile"], policy["locked"]) == ("child", True)

    paired_by = json.loads(firefox_file.read_text())["policies"]["3rdparty"]
    computer.install("--firefox-url", "https://example.org/memeveil.xpi")
    policies = json.loads(firefox_file.read_text())["policies"]
    assert computer.pid != pid and policies["3rdparty"] == paired_by
    assert policies["DisableTelemetry"] and policies["ExtensionSettings"]

    computer.install("--remove", typed="y\n")
    assert json.loads(firefox_file.read_text()) == OTHER_POLICY
    assert not [
        path for path in ("opt/memeveil", "var/lib/memeveil", ours[-1][1:]) if (computer.root / path).exists()
    ]
