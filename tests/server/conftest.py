from pathlib import Path

import aiohttp
import pytest

from memeveil.desktop.entries import set_start_at_login
from memeveil.desktop.host import DesktopHost
from memeveil.server.app import Server, listen
from memeveil.service.household import Household
from tests.support.client import Client, Page
from tests.support.daemon import PIN
from tests.support.fast_judge import FAST_PACK, FastJudge, refuse_to_load


@pytest.fixture
async def host(tmp_path, store, monkeypatch):
    monkeypatch.setenv("MEMEVEIL_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    # Where Windows and macOS keep what starts at login.
    monkeypatch.setattr("memeveil.desktop.entries.RUN_KEY", r"Software\memeveil-tests")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    set_start_at_login(False)
    started = DesktopHost(
        Household(store),
        FAST_PACK,
        lambda pack, _: refuse_to_load if pack.manifest.name == "broken" else FastJudge(tmp_path),
    )
    await started.service.start()
    yield started
    started.service.close()


@pytest.fixture
def service(host):
    return host.service


@pytest.fixture
async def server(host):
    started = Server(host.service, listen(0), host)
    await started.start()
    yield started
    await started.stop(on_purpose=False)


@pytest.fixture
async def session(server):
    async with aiohttp.ClientSession() as opened:
        yield opened


@pytest.fixture
def connect(session, server):
    return lambda: Client.connect(session, server.port)


@pytest.fixture
async def client(connect, store):
    return await (await connect()).sign_in(store.credentials.invite())


@pytest.fixture
async def page(session, server):
    return await Page.open(session, server.access.one_time_address())


@pytest.fixture
async def child(page, connect, store):
    """A browser under the lock. `page` has set the PIN, so it is open."""
    await page.ok("POST pin", {"pin": PIN})
    return await (await connect()).sign_in(store.credentials.invite("child"))
