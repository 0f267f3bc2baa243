"""The whole daemon on a disk that fails it, and what it leaves there."""

import logging
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import aiohttp
import pytest

from memeveil.cli import diagnostics
from memeveil.models.pack import DEFAULT_PACK
from memeveil.store.store import Store
from tests.support.client import Client, Page, secret_of
from tests.support.daemon import PIN, Daemon, memeveil
from tests.support.fast_judge import CRASH
from tests.support.memes import captioned
from tests.support.systems import HAS_MODES


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if sys.platform != "linux" or subprocess.call(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]):
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.check_call(["umount", "--lazy", disk])


async def test_on_a_full_disk_it_filters_on_and_says_what_was_not_saved(small_disk):
    with Daemon(small_disk) as daemon:
        async with aiohttp.ClientSession() as session:
            client = await daemon.paired_client(session, "--profile", "child")
            await client.ask(captioned("first"))
            with suppress(OSError):
                (small_disk / "filler").write_bytes(bytes(4 * 2**20))
            assert (await client.ask(captioned("cruel", 1)))["action"] == "blur"
            refusal = await client.ask(type="set", topics=["cats"])
            assert refusal["code"] == "not_saved" and "has room" in refusal["message"]
            (small_disk / "filler").unlink()
            assert "cats" not in Store(small_disk).profiles()["child"].topics
            assert (await client.ask(type="set", topics=["cats"]))["type"] == "done"


async def test_on_a_full_disk_the_pin_works_wrong_tries_count_and_it_starts_again(small_disk):
    def fill():
        with suppress(OSError), (small_disk / "filler").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    with Daemon(small_disk) as daemon:
        daemon.lock()
        async with aiohttp.ClientSession() as session:
            client = await daemon.paired_client(session, "--profile", "child")
            fill()
            assert (await client.ask(type="reveal", pin="0000"))["code"] == "wrong_pin"
            assert Store(small_disk).credentials.pin().failures == 1
            assert (await client.ask(type="reveal", pin=PIN))["type"] == "done"
        daemon.cli("pause")
        daemon.cli("quit")
        assert daemon.process.wait(30) == 0
        fill()
        assert daemon.start().remote.get("status")["state"] == "ready"


def test_a_chosen_pack_that_has_lost_a_file_says_how_to_get_back(tmp_path):
    (pack := tmp_path / "pack").mkdir()
    shutil.copy(DEFAULT_PACK / "manifest.json", pack)
    Store(tmp_path).save_settings(pack=str(pack))
    program = "from tests.support.fast_judge import *; from memeveil.cli import main, run"
    start = "run.main = lambda arguments: run.run_daemon(None, lambda *_: refuse_to_load, arguments)"
    done = memeveil(
        tmp_path, "run", "--no-tray", program=(sys.executable, "-c", f"{program}; {start}; exit(main.main())")
    )
    assert done.returncode == 2 and "Use the default pack" in done.stderr, done.stderr


def test_a_read_only_home_says_what_to_do(small_disk):
    Store(small_disk).database.close()
    subprocess.check_call(["mount", "-o", "remount,ro", small_disk])
    done = memeveil(small_disk, "run")
    assert done.returncode == 2 and "Read-only" in done.stderr and "MEMEVEIL_HOME" in done.stderr


def test_after_damage_it_starts_locked_and_says_so(tmp_path):
    with Daemon(tmp_path) as daemon:
        daemon.lock()
        port = daemon.port
        daemon.kill()
        for name in ("memeveil.sqlite", "daemon.json"):
            (tmp_path / name).write_bytes(b"garbage" * 99)
        assert "Start the filter again" in memeveil(tmp_path, "pin", "remove").stderr
        status = daemon.start().remote.get("status")
        assert status["has_pin"] and "set aside" in status["notice"] and daemon.port == port


async def test_secrets_are_the_owners_alone_and_the_logs_hold_nothing_of_a_request(tmp_path):
    umask = os.umask(0)
    with Daemon(tmp_path) as daemon:
        os.umask(umask)
        code, token = daemon.cli("pair", "--profile", "child").strip(), daemon.cli("token", "bot").strip()
        async with aiohttp.ClientSession() as session:
            client = await (await Client.connect(session, daemon.port)).sign_in(secret_of(code))
            page = await Page.open(session, daemon.remote.post("address"))
            recovery = await page.ok("POST pin", {"pin": f"pin-{PIN}"})
            await client.ask(captioned("a private caption"), site="private.example")
            assert (await client.ask(CRASH, site="private.example"))["code"] == "crashed"
        with socket.create_connection(("127.0.0.1", daemon.port)) as raw:
            raw.sendall(f"GET /api/log?text=private.example&{token} \x01 HTTP/1.1\r\n\r\n".encode())
            raw.recv(100)
        secrets = [
            code,
            token,
            recovery,
            page.token,
            f"pin-{PIN}",
            daemon.remote.address.key,
            client.mac("key"),
        ]
    logs = (tmp_path / diagnostics.FILE_NAME).read_text() + (tmp_path / "output.txt").read_text()
    assert "worker was stopped" in logs and not [each for each in [*secrets, "private"] if each in logs]
    for pattern in ("memeveil.*", "daemon.json", "extensions/*/pairing.json"):
        assert not HAS_MODES or {path.stat().st_mode & 0o777 for path in tmp_path.glob(pattern)} == {0o600}


def test_the_log_rotates_and_leaves_out_what_errors_say(tmp_path, monkeypatch):
    monkeypatch.setattr(diagnostics, "MOST_BYTES", 2000)
    handler = diagnostics.log_to(tmp_path)
    try:
        for _ in range(200):
            logging.getLogger("memeveil.test").error("It failed", exc_info=ValueError("a private caption"))
            logging.getLogger("aiohttp.server").error("Bad line: %s", "private.example")
    finally:
        logging.getLogger().removeHandler(handler)
    logs = [path.read_text() for path in tmp_path.iterdir()]
    assert len(logs) == 3 and all(
        "ValueError" in log and "private" not in log and len(log) <= 2000 for log in logs
    )
