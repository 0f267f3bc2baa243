"""The Windows build under Wine, from its installer to its removal. The tests follow on from each other."""

import json
import socket
import struct
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageColor

from installer.policies import Policies
from memeveil.desktop.remote import DaemonClient, NotRunning
from memeveil.desktop.tray_icon import COLOURS
from memeveil.server.address import Address
from tests.browser.rig.browser import Browser
from tests.browser.rig.memes import Meme
from tests.browser.rig.settings import photograph
from tests.browser.rig.waiting import SLOW_JUDGE, until
from tests.browser.rig.web import Web
from tests.support.memes import ABUSIVE, KIND, draw_meme
from tests.windows.prefix import ACCOUNT

PIN = "clé 密码\n"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
SHORTCUT = "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/memeveil.lnk"
# Starts a command line as a login does.
WITH_NO_STREAMS = """
import subprocess as s, sys
none = s.STARTUPINFO(dwFlags=s.STARTF_USESTDHANDLES)
s.Popen(sys.argv[1], startupinfo=none, creationflags=s.DETACHED_PROCESS)
"""

pytestmark = pytest.mark.usefixtures("installed")


def remote(windows):
    return DaemonClient(Address.load(windows.data))


def state(windows):
    try:
        return remote(windows).get("status")["state"]
    except NotRunning:
        return "off"


def stop(windows):
    if state(windows) != "off":
        remote(windows).post("quit")
    until(lambda: state(windows), "off")
    until(lambda: not [each for each in windows.processes() if "pythonw" in each.name()])


def test_the_installer_builds_the_models_proves_them_and_joins_the_desktop(windows, installed, pytestconfig):
    assert "First run: tuning" in installed and "It works" in installed
    assert "must be downloaded" in installed or not pytestconfig.getoption("--whole")
    assert not list(windows.data.glob("Cache/models/caption-*.onnx"))
    pythonw = windows.name(windows.python.with_name("pythonw.exe"))
    assert ACCOUNT in pythonw and ACCOUNT.encode("utf-16-le") in (windows.profile / SHORTCUT).read_bytes()
    assert windows.registry(RUN_KEY, "memeveil").startswith(f'"{pythonw}"')
    assert windows.name(windows.program / "bin") in windows.registry("Environment", "Path")
    assert [
        path.name for path in windows.profile.parent.iterdir() if path.name not in (ACCOUNT, "Public")
    ] == []


def test_the_runtime_that_judges_is_the_one_that_the_install_brought(windows):
    loaded = {Path(area.path) for each in windows.processes() for area in each.memory_maps()}
    assert {path.parent for path in loaded if path.name == "msvcp140.dll"} == {windows.python.parents[1]}


def test_a_browser_pairs_by_the_pages_steps_and_blurs_the_abusive_meme(windows, screen, tmp_path):
    windows.run("reg", "add", r"HKLM\Software\Microsoft\Windows\CurrentVersion\App Paths\msedge.exe", "/f")
    choices = remote(windows).get("settings")["browser_choices"]
    assert [each["name"] for each in choices if each["installed"]] == ["edge"]
    folder = remote(windows).post("browser", browser="edge", profile="adult")["steps"][-1]["copy"]
    assert folder == rf"C:\users\{ACCOUNT}\memeveil extensions\Edge 1"
    abusive, kind = Meme(True), Meme(False)
    abusive.image, kind.image = (draw_meme(caption, seed=1) for caption in (ABUSIVE, KIND))
    with (
        closing(Web()) as web,
        closing(Browser("chromium", windows.local(folder), tmp_path, screen, web)) as browser,
    ):
        browser.await_ready()
        browser.show(abusive, kind)
        browser.expect(abusive, "blocked", patience=SLOW_JUDGE)
        browser.expect(kind, "sharp", patience=SLOW_JUDGE)


def test_it_outlives_reset_connections_and_more_than_select_can_hold(windows):
    address = ("127.0.0.1", remote(windows).address.port)
    with ExitStack() as crowd:
        for number in range(700):
            connection = crowd.enter_context(socket.create_connection(address))
            if number % 10 == 0:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                connection.close()
        connection.settimeout(60)
        assert connection.recv(1) == b""
    until(lambda: state(windows), "ready")


@pytest.mark.whole
def test_scan_and_doctor_keep_every_letter_of_a_name(windows):
    draw_meme(ABUSIVE).save(meme := windows.checkout / "模因 é.png")
    row = json.loads(windows.memeveil("scan", "--json", meme))
    assert (row["path"], row["flagged"]) == (windows.name(meme), True)
    report = windows.memeveil("doctor")
    assert "Windows 10" in report and ACCOUNT in report and "Paired: " in report


@pytest.mark.whole
def test_the_trays_menu_pauses_the_filter(windows, screen):
    def icon(state):
        rows, columns = np.nonzero((screen.pixels == ImageColor.getrgb(COLOURS[state])).all(axis=2))
        return rows.size > 20 and (int(columns.mean()), int(rows.mean()))

    def lit():
        return screen.pixels.any(axis=2).sum()

    place, before = until(lambda: icon("running")), lit()
    screen.xdotool("mousemove", *place, "click", 3)
    until(lambda: lit() > before + 5000)
    # From the foot: Quit, Start at login, Settings, Pause.
    screen.xdotool("key", "--delay", 200, *["Up"] * 4, "Right")
    photograph(screen, "windows-tray")
    screen.xdotool("key", "Return")
    until(lambda: remote(windows).get("status")["paused_until"])
    until(lambda: icon("paused"))
    remote(windows).post("resume")


@pytest.mark.whole
def test_the_login_entry_starts_it_and_with_its_port_taken_shows_why(windows, screen):
    def log_in():
        windows.run(windows.python, "-c", WITH_NO_STREAMS, windows.registry(RUN_KEY, "memeveil"))

    def alerts():
        search = ["xdotool", "search", "--name", "memeveil could not start"]
        return subprocess.run(search, env=screen.environment, capture_output=True).stdout

    stop(windows)
    with socket.create_server(("127.0.0.1", remote(windows).address.port)):
        log_in()
        until(alerts, patience=SLOW_JUDGE)
        time.sleep(1)
        photograph(screen, "windows-alert")
    assert "is in use" in (windows.data / "last-start.txt").read_text(encoding="utf-8")
    for each in windows.processes():
        if "pythonw" in each.name():
            each.kill()
    log_in()
    until(lambda: state(windows), "ready", patience=SLOW_JUDGE)


@pytest.mark.whole
def test_an_upgrade_replaces_the_running_program(windows):
    before = remote(windows).address
    assert "upgraded" in windows.installer()
    assert remote(windows).address.port == before.port and remote(windows).address.key != before.key
    assert list(windows.program.glob("environment-*")) == [windows.python.parents[1]]


@pytest.mark.whole
def test_the_daemons_and_the_commands_own_tests_pass(windows):
    python = windows.profile / "tests" / "Scripts" / "python.exe"
    windows.run("uv", "venv", "--python", windows.python, python.parents[1])
    windows.run("uv", "pip", "install", "--python", python, "--editable", ".[test-daemon]")
    windows.share_models_with_tests()
    print(windows.run(python, "-m", "pytest", "-q", "--tb=short", timeout=3600))


def test_removal_takes_the_pin_with_its_accents_and_leaves_nothing(windows):
    windows.memeveil("pin", "set", typed=PIN)
    remote(windows).post("pause", PIN.strip(), minutes=1)
    windows.installer("--remove", typed=f"{PIN}y\n")
    left = [windows.program, windows.profile / SHORTCUT, windows.profile / "memeveil extensions"]
    assert [path for path in [*left, windows.data] if path.exists()] == []
    assert windows.registry(RUN_KEY, "memeveil") is None
    assert "memeveil" not in windows.registry("Environment", "Path")


@pytest.mark.whole
def test_the_family_policies_enter_the_registry_and_leave_it(windows):
    folder, key = windows.profile / "policies", r"HKLM\SOFTWARE\Policies\Microsoft\Edge"
    Policies("20000-abcd", edge_id="c" * 32).write_to(folder)
    windows.run("reg", "import", folder / "windows.reg")
    assert "20000-abcd" in windows.run("reg", "query", key, "/s")
    windows.run("reg", "import", folder / "windows-undo.reg")
    assert "REG_" not in windows.run("reg", "query", key, "/s")


@pytest.mark.whole
def test_windows_8_is_refused(windows):
    windows.run("winecfg", "-v", "win81")
    assert "needs Windows 10 or later" in windows.installer(code=1)
