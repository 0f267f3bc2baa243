import asyncio
import os
import signal

import psutil
import pytest

from memeveil.judge.errors import Unjudgeable
from memeveil.models.errors import ModelError
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from tests.support.fast_judge import CRASH, FAST_PACK, HANG, FastJudge, JudgeOnAFailingCard, refuse_to_load
from tests.support.memes import draw_meme, encoded

HATEFUL = encoded(draw_meme("", marked=True))


@pytest.mark.parametrize(("poison", "code"), [(CRASH, "crashed"), (HANG, "timeout")])
async def test_a_poisoned_image_costs_one_image_and_is_not_tried_again(tmp_path, store, poison, code):
    service = Service(FAST_PACK, Worker(FastJudge(tmp_path), deadline=3), store)
    try:
        for _ in range(2):
            with pytest.raises(Unjudgeable) as refusal:
                await service.judge([poison], Viewer(), Ticket())
            assert refusal.value.code == code
        assert (tmp_path / "judged").read_text().split() == [str(len(poison))]
        assert (await service.judge([HATEFUL], Viewer(), Ticket())).decision.flagged
    finally:
        service.close()


async def test_a_worker_that_died_while_idle_is_not_blamed_on_the_next_image(service):
    process = service.worker.link._process
    os.kill(process.pid, signal.SIGKILL)
    process.join()
    assert (await service.judge([HATEFUL], Viewer(), Ticket())).decision.flagged


async def test_models_that_do_not_load_are_an_error_and_never_a_pass(store):
    service = Service(FAST_PACK, Worker(refuse_to_load), store)
    with pytest.raises(ModelError, match="no models here"):
        await service.start()
    with pytest.raises(Unjudgeable) as refusal:
        await service.judge([HATEFUL], Viewer(), Ticket())
    assert (refusal.value.code, service.worker.status.state) == ("unavailable", "broken")


@pytest.fixture
async def serving(store):
    made = []

    async def start(worker):
        made.append(Service(FAST_PACK, worker, store))
        await made[-1].start()
        return made[-1]

    yield start
    made[0].close()


async def is_flagged(service, data=HATEFUL):
    return (await service.judge([data], Viewer(), Ticket())).decision.flagged


async def test_an_image_beside_a_poisoned_one_is_still_judged(serving, tmp_path):
    service = await serving(Worker(FastJudge(tmp_path, at_once=2)))
    (hold := tmp_path / "hold").touch()
    large = encoded(draw_meme("", size=(2000, 2000), marked=True))
    both = asyncio.gather(is_flagged(service, large), is_flagged(service, CRASH), return_exceptions=True)
    async with asyncio.timeout(60):
        while not (tmp_path / "judged").exists() or len((tmp_path / "judged").read_text().split()) < 2:
            await asyncio.sleep(0.01)
    hold.unlink()
    innocent, poisoned = await both
    assert (innocent, poisoned.code) == (True, "crashed")


@pytest.mark.parametrize("fails_to_load", [False, True])
async def test_the_processor_takes_over_from_a_failing_card_and_says_so(serving, tmp_path, fails_to_load):
    service = await serving(Worker(JudgeOnAFailingCard(tmp_path, fails_to_load=fails_to_load)))
    assert await is_flagged(service)
    assert service.worker.status.provider == "CPU" and "out of memory" in service.worker.status.detail


async def test_it_yields_to_the_browser_and_leaves_when_idle(serving, tmp_path):
    service = await serving(Worker(FastJudge(tmp_path), idle=0.3))
    process = psutil.Process(service.worker.link.pid)
    assert process.nice() >= 5
    async with asyncio.timeout(30):
        while process.is_running():
            await asyncio.sleep(0.05)
    assert service.worker.status.state == "ready" and await is_flagged(service)
