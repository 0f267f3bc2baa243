import aiohttp
import pytest

from memeveil.server.app import Server, listen
from tests.support.client import Client


@pytest.fixture
async def server(service):
    started = Server(service, listen(0))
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
    return await (await connect()).sign_in(store.invite())
