import re
import time

import aiohttp
import pytest
from yarl import URL

from memeveil.server.pairing import code_of
from tests.support.client import secret_of, upload
from tests.support.fast_judge import judged


@pytest.mark.parametrize("path", ["/health", "/ws"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:{port}"},
        {"Host": "localhost:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:{port}"},
        {"Origin": "null"},
    ],
)
async def test_wrong_hosts_and_web_origins_are_refused(session, server, path, headers):
    headers = {name: value.format(port=server.port) for name, value in headers.items()}
    assert (await session.get(f"http://127.0.0.1:{server.port}{path}", headers=headers)).status == 403


async def test_an_extension_may_probe(session, server):
    response = await session.get(
        f"http://127.0.0.1:{server.port}/health", headers={"Origin": "moz-extension://1"}
    )
    assert await response.json() == {"service": "memeveil"}


async def test_a_code_becomes_a_key_and_works_once(connect, store, server):
    code = code_of(server.port, store.credentials.invite())
    assert re.fullmatch(rf"{server.port}(-[0-9a-f]{{4}}){{8}}", code)
    first = await (await connect()).sign_in(secret_of(code))
    await (await connect()).sign_in(bytes.fromhex(first.mac("key")))
    assert (await (await connect()).hello(secret_of(code)))["code"] == "not_paired"
    assert [pairing.browser for pairing in store.credentials.pairings().values()] == ["Test"]


async def test_of_two_browsers_racing_with_one_code_only_one_pairs(connect, store):
    secret, first, second = store.credentials.invite(), await connect(), await connect()
    await first.hello(secret)
    await second.hello(secret)
    assert (await first.prove())["type"] == "welcome"
    assert (await second.prove())["code"] == "not_paired"


@pytest.mark.parametrize("hours", [25, -25])
async def test_a_code_expires_and_a_clock_set_back_does_not_keep_it(connect, store, monkeypatch, hours):
    secret, later = store.credentials.invite(), time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert (await (await connect()).hello(secret))["code"] == "not_paired"


async def test_replayed_reflected_and_relayed_proofs_fail_and_spend_no_code(connect, store):
    secret = store.credentials.invite()
    recorded, replayer, reflector, relayed = [await connect() for _ in range(4)]
    for client in (recorded, replayer, reflector, relayed):
        await client.hello(secret)
    relayed.port += 1
    assert (await replayer.prove(recorded.mac("browser")))["code"] == "not_paired"
    assert (await reflector.prove(reflector.challenge["proof"]))["code"] == "not_paired"
    assert (await relayed.prove())["code"] == "not_paired"
    assert (await recorded.prove())["type"] == "welcome"


async def test_an_unknown_version_is_named(connect, store):
    assert (await (await connect()).hello(store.credentials.invite(), versions=[2]))["code"] == "bad_version"


async def test_nothing_is_judged_before_the_handshake(connect, tmp_path):
    client = await connect()
    await client.socket.send_bytes(upload({"id": 1}, b"image"))
    assert (await client.socket.receive_json())["code"] == "bad_message"
    assert (await client.socket.receive()).type is aiohttp.WSMsgType.CLOSE
    assert judged(tmp_path) == []


async def test_a_guessed_code_is_refused(connect, store):
    store.credentials.invite()
    assert (await (await connect()).hello(bytes(16)))["code"] == "not_paired"


@pytest.mark.parametrize(
    "path", ["", "../app.py", "..%2fapp.py", "%2e%2e/app.py", "%2e%2e/%2e%2e/store/store.py", "/etc/passwd"]
)
async def test_no_path_leaves_the_pages_folder(session, server, path):
    assert (
        await session.get(URL(f"http://127.0.0.1:{server.port}/settings/{path}", encoded=True))
    ).status == 404
