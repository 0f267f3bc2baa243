import asyncio

import pytest

from memeveil.cli.batch import concurrently
from memeveil.service.queue import JobPriority
from memeveil.service.service import Viewer
from memeveil.service.worker import Worker
from tests.support.fast_judge import FastJudge, await_judged
from tests.support.memes import draw_picture, encoded, noted

LONG = [noted(draw_picture(seed, (64, 64)), long="yes") for seed in (0, 0, 1, 2)]
SHORT = [encoded(draw_picture(seed, (64, 64))) for seed in range(10, 16)]


@pytest.fixture
def hold(tmp_path):
    (file := tmp_path / "hold long").touch()
    return file


def judge(service, data):
    return service.judge([data], Viewer(), JobPriority())


async def test_long_images_and_their_twins_hold_up_no_other(service, tmp_path, hold):
    long = [asyncio.ensure_future(judge(service, data)) for data in LONG]
    await await_judged(tmp_path, 4)
    async with asyncio.timeout(30):
        await asyncio.gather(*(judge(service, data) for data in SHORT))
    assert not any(task.done() for task in long)
    hold.unlink()
    assert len({verdict.hash for verdict in await asyncio.gather(*long)}) == 3


async def test_a_long_image_outlasts_the_usual_deadline(serving, tmp_path, hold):
    service = await serving(Worker(FastJudge(tmp_path), deadline=2))
    asyncio.get_running_loop().call_later(3, hold.unlink)
    assert not (await judge(service, LONG[0])).decision.flagged


async def test_a_scan_keeps_its_order_but_goes_on_past_a_long_image(service, hold):
    done = []
    async with asyncio.timeout(30):
        async for data, _ in concurrently(service, [LONG[0], *SHORT], lambda data: judge(service, data)):
            done.append(data)
            if done == SHORT:
                hold.unlink()
    assert done == [*SHORT, LONG[0]]
