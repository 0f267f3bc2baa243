import asyncio

import pytest

from memeveil.service.errors import Refused
from memeveil.service.queue import MOST_WAITING, JobPriority, Queue


async def order_of(priorities):
    queue, done = Queue(), []

    async def note(number):
        done.append(number)

    await asyncio.gather(
        *(queue.run(priority, lambda at=at: note(at)) for at, priority in enumerate(priorities))
    )
    return done


async def test_tabs_take_turns_and_visible_images_go_first():
    priorities = [
        *[JobPriority(0, "a", tab=1)] * 4,
        JobPriority(1, "a", tab=3),
        *[JobPriority(0, "a", tab=2)] * 2,
    ]
    assert await order_of(priorities) == [0, 1, 5, 2, 6, 3, 4]


async def test_a_flood_of_urgent_images_starves_no_other_client():
    done = await order_of(
        [*[JobPriority(0, "flood")] * 100, JobPriority(0, "other"), JobPriority(1000, "patient")]
    )
    assert done.index(100) <= 2 and done.index(101) < 20


async def test_places_are_filled_and_a_job_that_must_be_alone_is():
    queue, running, seen = Queue(lambda: 3), set(), {}

    async def work(name):
        running.add(name)
        for each in running:
            seen[each] = max(seen.get(each, 0), len(running))
        await asyncio.sleep(0.01)
        running.remove(name)

    await asyncio.gather(
        *(queue.run(JobPriority(), lambda name=name: work(name), alone=name == 4) for name in range(9))
    )
    assert (max(seen.values()), seen[4]) == (3, 1)


async def test_past_its_depth_it_refuses_at_once():
    queue = Queue()
    jobs = [
        asyncio.create_task(queue.run(JobPriority(), asyncio.Event().wait)) for _ in range(MOST_WAITING + 1)
    ]
    await asyncio.sleep(0)
    with pytest.raises(Refused) as refusal:
        await queue.run(JobPriority(), asyncio.Event().wait)
    queue.close()
    await asyncio.wait(jobs)
    assert refusal.value.code == "busy"
