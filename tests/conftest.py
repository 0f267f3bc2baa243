import socket
from contextlib import ExitStack, closing

import pytest
from hypothesis import settings

from memeveil.judge.judge import Judge
from memeveil.models.model_cache import ModelCache
from memeveil.models.pack import Pack
from memeveil.service.household import Household
from memeveil.service.service import Service
from memeveil.service.worker import Worker
from memeveil.store.store import Store
from tests.support.daemon import SHARED_MODELS
from tests.support.fast_judge import FAST_PACK, FastJudge

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_judge():
    return Judge.load(Pack.open(), ModelCache(SHARED_MODELS))


@pytest.fixture
def store(tmp_path):
    opened = Store(tmp_path)
    with closing(opened.database):
        yield opened


@pytest.fixture
async def serving(store):
    """Starts the real service around a worker."""
    with ExitStack() as stack:

        async def start(worker):
            service = stack.enter_context(closing(Service(FAST_PACK, worker, Household(store))))
            await service.start()
            return service

        yield start


@pytest.fixture
async def service(serving, tmp_path):
    """The real service and worker process, around the fast judge."""
    return await serving(Worker(FastJudge(tmp_path)))


@pytest.fixture
def closed_port():
    """It refuses every connection, and no other program can take it meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
