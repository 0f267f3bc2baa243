from contextlib import closing

import pytest
from hypothesis import settings

from memeveil.judge.judge import Judge
from memeveil.models.pack import Pack
from memeveil.models.shelf import Shelf
from memeveil.service.service import Service
from memeveil.service.worker import Worker
from memeveil.store.store import Store
from tests.support.daemon import SHARED_MODELS
from tests.support.fast_judge import FAST_PACK, FastJudge

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_judge():
    return Judge(Pack.open(), Shelf(SHARED_MODELS))


@pytest.fixture
def store(tmp_path):
    opened = Store(tmp_path)
    with closing(opened.database):
        yield opened


@pytest.fixture
async def service(tmp_path, store):
    """The real service and worker process, around the fast judge."""
    started = Service(FAST_PACK, Worker(FastJudge(tmp_path)), store)
    await started.start()
    yield started
    started.close()
