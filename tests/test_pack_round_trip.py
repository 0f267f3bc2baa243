"""One small pack is built, scored as evaluation scores it, served and timed."""

from contextlib import closing

import pytest
from PIL import Image

from memeveil.bench.measure import time_images
from memeveil.bench.subjects import Daemon
from memeveil.service.household import Household
from memeveil.service.queue import JobPriority
from memeveil.service.service import Service, Viewer
from memeveil.service.worker import Worker
from memeveil.service.worker_process import PackLoader
from memeveil_training.features import Features
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded
from tests.support.tiny_pack import build_tiny_pack

IMAGES = [encoded(each) for each in (draw_meme(ABUSIVE), draw_meme(KIND), Image.new("RGB", (99, 99), "red"))]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return build_tiny_pack(tmp_path_factory.mktemp("pack"))


def evaluated(pack, folder):
    judge = Features(folder, pack.folder).judge(pack)
    return [judge.judge([data]).scores.categories["bullying"] for data in IMAGES]


async def test_serving_gives_the_scores_that_evaluation_gives(pack, store, tmp_path):
    expected = evaluated(pack, tmp_path)
    with closing(Service(pack, Worker(PackLoader(pack, tmp_path / "models")), Household(store))) as service:
        await service.start()
        verdicts = [await service.judge([data], Viewer(), JobPriority()) for data in IMAGES]
    assert [verdict.decision.flagged for verdict in verdicts] == [True, False, True]
    assert [verdict.scores["bullying"] for verdict in verdicts] == pytest.approx(expected)


def test_the_benchmark_times_each_step_of_it(pack, tmp_path):
    with closing(Daemon(tmp_path / "home", tmp_path / "models", pack.folder)) as daemon:
        timing = time_images("memes", 512, IMAGES, daemon, None)
    assert timing.memeveil.count == len(IMAGES) and timing.cleared_by_the_gate == 0
    assert {"find text", "read text", "colours", "words"} <= timing.steps.keys()
