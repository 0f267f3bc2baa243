import socket

import aiohttp
import pytest

from memeveil.cli.doctor import check_runtime
from tests.support.daemon import Daemon, memeveil
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded
from tests.support.systems import linux_only


def test_a_taken_port_says_what_to_do(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = memeveil(tmp_path, "run", "--port", port)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"Port {port} is in use" in done.stderr and "--port" in done.stderr


@pytest.mark.parametrize("command", [["run"], ["scan", "meme.png"]])
def test_no_network_on_the_first_run_says_what_to_do(tmp_path, closed_port, command):
    hub = f"http://127.0.0.1:{closed_port}"
    done = memeveil(tmp_path, *command, HF_HUB_CACHE=str(tmp_path / "hub"), HF_ENDPOINT=hub)
    assert (done.returncode, done.stdout) == (2, "")
    assert "needs the internet" in done.stderr and "Traceback" not in done.stderr


@linux_only
def test_the_port_is_remembered_and_a_second_start_opens_the_settings(tmp_path):
    with Daemon(tmp_path) as daemon:
        port = daemon.port
        opened = tmp_path / "opened"
        again = memeveil(tmp_path, DISPLAY=":0", BROWSER=f"sh -c 'echo \"$0\" > {opened}' %s")
        assert (again.returncode, again.stdout) == (0, f"The filter is running on port {port}.\n")
        assert opened.read_text().startswith(f"http://127.0.0.1:{port}/settings#ticket=")
        assert "Quit it first" in memeveil(tmp_path, "run", "--port", port + 1).stderr
        daemon.quit()
        assert daemon.start().port == port
        assert daemon.cli("pair").startswith(f"{port}-")


def test_pairing_before_any_start_says_to_start(tmp_path):
    done = memeveil(tmp_path, "pair")
    assert done.returncode == 2 and "memeveil run" in done.stderr


async def test_the_real_daemon_judges_explains_and_takes_corrections(tmp_path, real_judge):
    abusive, kind = draw_meme(ABUSIVE), draw_meme(KIND)
    with Daemon(tmp_path, fast=False) as daemon:
        async with aiohttp.ClientSession() as session:
            client = await daemon.paired_client(session)
            assert (await client.next(type="status"))["provider"] in ("CPU", "CUDA")
            assert [(await client.ask(encoded(meme)))["action"] for meme in (abusive, kind)] == [
                "blur",
                "show",
            ]
            assert "WORTHLESS STUPID" in (await client.ask(encoded(abusive), type="explain"))["caption"]

            await client.ask(encoded(abusive), type="correct", label="fine")
            repost, reworded = abusive.resize((380, 380)), draw_meme(ABUSIVE.replace("stupid", "ugly"))
            assert (await client.ask(encoded(repost, "JPEG", quality=50)))["action"] == "show"
            assert (await client.ask(encoded(reworded)))["action"] == "blur"

            await client.ask(type="set", topics=["friends"])
            assert (await client.ask(encoded(kind)))["category"] == "topic:friends"
        report = daemon.cli("doctor")
    assert f"Running on port {daemon.port}" in report and "Paired: Test" in report and "pack loads" in report


def test_doctor_spots_a_mix_of_runtimes():
    assert check_runtime({"onnxruntime-gpu": "1"}).level == "ok"
    assert (
        "pip uninstall onnxruntime onnxruntime-gpu"
        in check_runtime({"onnxruntime": "1", "onnxruntime-gpu": "1"}).text
    )
