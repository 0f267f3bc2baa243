"""Clients that are too many, send too much, stall or vanish."""

import asyncio
from contextlib import suppress

import aiohttp

from memeveil.judge import limits
from memeveil.server import app, connection
from memeveil.store.database import StoreError
from tests.support.client import upload
from tests.support.fast_judge import judged
from tests.support.memes import captioned

HATEFUL = captioned("cruel")


async def test_too_many_bytes_are_refused_with_a_code(client, page):
    assert (await client.ask(bytes(limits.MAX_BYTES + 1)))["code"] == "too_large"
    assert await page.refusal("POST judge", bytes(limits.MAX_BYTES + 2)) == "too_large"


async def test_one_browser_too_many_is_refused_and_keeps_its_code(client, connect, store, monkeypatch):
    monkeypatch.setattr(app, "MOST_BROWSERS", 1)
    secret = store.credentials.invite()
    assert (await (await connect()).hello(secret))["code"] == "busy"
    monkeypatch.setattr(app, "MOST_BROWSERS", 2)
    await (await connect()).sign_in(secret)


async def test_silent_strangers_cannot_keep_a_browser_out(connect, store, monkeypatch):
    monkeypatch.setattr(app, "HANDSHAKE_SECONDS", 3600)  # So that only the crowd can end a handshake.
    strangers = [await connect() for _ in range(app.MOST_HANDSHAKES + 5)]
    browser = await (await connect()).sign_in(store.credentials.invite())
    assert (await browser.ask(HATEFUL))["action"] == "blur"
    assert (await strangers[0].socket.receive(timeout=60)).type is not aiohttp.WSMsgType.TEXT


async def test_a_client_that_stops_reading_is_dropped(client, connect, store, service, server, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.3)
    client.transport.pause_reading()
    [peer] = server._sockets
    peer._writer.transport.write(bytes(30 * 2**20))  # As if its answers had piled up.
    async with asyncio.timeout(30):
        while service.household.browsers.connected:
            with suppress(ConnectionError):
                await client.send(type="x" * 30_000)
            await asyncio.sleep(0.05)
    other = await (await connect()).sign_in(store.credentials.invite())
    assert (await other.ask(HATEFUL))["action"] == "blur"


async def test_a_client_that_vanishes_leaves_no_work_behind(client, connect, store, service, tmp_path):
    (tmp_path / "hold").touch()
    for number in range(4):
        await client.socket.send_bytes(upload({"id": number}, captioned("cruel", number + 1)))
    await client.settle()
    client.transport.abort()
    other = await (await connect()).sign_in(store.credentials.invite())
    (tmp_path / "hold").unlink()
    assert (await other.ask(HATEFUL))["action"] == "blur"
    assert len(judged(tmp_path)) == 2 and len(service.household.browsers.connected) == 1


async def test_stalled_uploads_give_their_places_back(page, server, monkeypatch):
    monkeypatch.setattr("memeveil.server.api.uploads.STALL_SECONDS", 0.3)
    head = f"Host: 127.0.0.1:{server.port}\r\nAuthorization: Bearer {page.token}\r\nContent-Length: 9"
    stalled = [await asyncio.open_connection("127.0.0.1", server.port) for _ in range(40)]
    for _, writer in stalled:
        writer.write(f"POST /api/judge HTTP/1.1\r\n{head}\r\n\r\n".encode())
    async with asyncio.timeout(30):
        assert (await page.ok("POST judge", HATEFUL))["flagged"]
        assert b" 400 " in await stalled[-1][0].readline()


async def test_a_store_that_fails_under_a_running_daemon_never_unlocks(child, store, monkeypatch):
    def fail(*_):
        raise StoreError("damaged")

    monkeypatch.setattr(store.credentials, "pin", fail)
    assert (await child.ask(type="set", paused=True))["code"] == "not_saved"
    assert (await child.ask(type="reveal"))["code"] == "not_saved"
