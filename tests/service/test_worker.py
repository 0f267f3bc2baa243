import os
import signal

import pytest

from memeveil.judge.errors import Unjudgeable
from memeveil.models.errors import ModelError
from memeveil.service.queue import Ticket
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from tests.support.fast_judge import CRASH, FAST_PACK, HANG, FastJudge, refuse_to_load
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
    process = service.worker._process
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
