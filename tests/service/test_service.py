import asyncio

from memeveil.judge.evidence import Evidence, FullScores
from memeveil.judge.likeness import Likeness
from memeveil.service.cache import EvidenceCache, content_hash
from memeveil.service.household import Household
from memeveil.service.queue import JobPriority
from memeveil.service.service import Service, Viewer
from tests.support.fast_judge import judged
from tests.support.memes import draw_meme, draw_picture, encoded


async def category(service, image, format="PNG"):
    return (await service.judge([encoded(image, format)], Viewer(), JobPriority())).decision.category


async def test_identical_images_in_flight_are_judged_once(service, tmp_path):
    await asyncio.gather(*(category(service, draw_picture()) for _ in range(3)))
    assert len(judged(tmp_path)) == 1


async def test_a_block_spreads_to_a_thumbnail_that_passed(service):
    full = draw_picture(size=(600, 600))
    for x in range(0, 600, 50):  # Hairlines, which the fast judge sees only at full size.
        full.paste((255, 0, 255), (x, 0, x + 1, 600))
    thumbnail, stale = full.resize((150, 150)), []
    service.evidence.on_stale.append(stale.extend)
    assert await category(service, thumbnail) is None
    assert await category(service, full) == "hate"
    assert stale == [content_hash([encoded(thumbnail)])]
    assert await category(service, thumbnail) == "hate"
    assert await category(service, draw_picture(5, (150, 150))) is None


async def test_corrections_decide_near_copies_and_outlive_the_daemon(service, store):
    missed, wronged = draw_meme("missed", 1), draw_meme("wronged", 2, marked=True)
    await service.correct([encoded(missed)], "harmful", Viewer(), JobPriority(), unlocked=False)
    await service.correct([encoded(wronged)], "fine", Viewer(), JobPriority(), unlocked=False)
    restarted = Service(service.pack, service.worker, Household(store))
    assert await category(restarted, missed.resize((300, 300)), "JPEG") == "marked"
    assert await category(restarted, wronged.resize((700, 700)), "JPEG") is None
    assert await category(restarted, draw_meme("another caption", 1)) is None


async def test_the_newest_correction_wins_for_every_copy(service):
    meme = draw_meme("twice", 1)
    await service.correct([encoded(meme)], "harmful", Viewer(), JobPriority(), unlocked=False)
    await service.correct([encoded(meme, "JPEG")], "fine", Viewer(), JobPriority(), unlocked=False)
    assert await category(service, meme) is None


async def test_passing_a_thumbnail_never_clears_the_full_size(service):
    meme = draw_meme("small", 1, marked=True)
    await service.correct([encoded(meme.resize((128, 128)))], "fine", Viewer(), JobPriority(), unlocked=False)
    assert await category(service, meme.resize((128, 128))) is None
    assert await category(service, meme) == "hate"


def test_the_cache_is_bounded_in_bytes_and_drops_the_least_used():
    cache, evidence = (
        EvidenceCache(most_bytes=12_000),
        Evidence(FullScores({}), "", Likeness.of(draw_picture(), ""), b""),
    )
    for key in "ab":
        cache.put(key, evidence)
    cache.get("a")
    cache.put("c", evidence)
    assert [key for key in "abc" if cache.get(key)] == ["a", "c"]


def test_the_same_bytes_cut_into_other_frames_are_other_content():
    assert len({content_hash(files) for files in ([b"ab"], [b"a", b"b"], [b"ab", b""])}) == 3
