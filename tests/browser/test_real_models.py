"""The whole product: the real daemon, with the real models, behind the real extension."""

from PIL import Image

from tests.browser.rig.clips import clip
from tests.browser.rig.memes import Meme, legibility
from tests.browser.rig.screen import Box
from tests.browser.rig.waiting import SLOW_JUDGE, frozen, until
from tests.browser.rig.web import in_ranges
from tests.support.memes import ABUSIVE, KIND, draw_meme


def test_an_abusive_meme_ends_blurred_and_a_kind_one_sharp(launch):
    abusive, kind = Meme(True), Meme(False)
    # The same picture and no beacon: only the caption tells them apart.
    abusive.image, kind.image = (draw_meme(caption, seed=1) for caption in (ABUSIVE, KIND))
    boxes = {abusive: Box(0, 0, 512, 512), kind: Box(512, 0, 512, 512)}

    with launch("chromium", fast=False) as (daemon, browser):
        browser.visit("")

        def looks():
            return {meme.harmful: browser.look(meme, box) for meme, box in boxes.items()}

        # Stopped, the daemon cannot answer, so every frame meanwhile comes before the verdicts.
        with frozen(daemon), browser.screen.distinct_frames(browser.viewport) as frames:
            browser.show(abusive, kind)
            until(looks, {True: "waiting", False: "waiting"})
            browser.pass_frames()
        assert len(frames) > 1
        for frame in frames:
            assert all(legibility(box.of(frame), meme.image) < 0.1 for meme, box in boxes.items())

        until(looks, {True: "blocked", False: "sharp"}, patience=SLOW_JUDGE)
        [chip] = until(browser.chips)
        assert any(category in chip["label"] for category in ("Hate", "Bullying", "Offensive", "Harmful"))
        until(lambda: browser.badge()["text"], "1")

        # A comic strip whose one cruel panel would be 30 px wide if the whole were shrunk to fit.
        strip = Meme(True)
        strip.image = Image.new("RGB", (400, 7200), "white")
        strip.image.paste(draw_meme(ABUSIVE, 2, (400, 400)), (0, 6400))
        browser.show(strip)
        until(lambda: browser.counts()["blocked"], 1, SLOW_JUDGE)

        # The same picture again, in a video whose caption turns cruel as it plays.
        url = browser.web.serve(in_ranges(clip([(kind.image, 1), (abusive.image, 200)], rate=1)), "webm")
        browser.visit(f'<video muted preload="auto" src="{url}"></video>')
        browser.expect(kind, where="video", patience=SLOW_JUDGE)
        browser.run("await document.querySelector('video').play()")
        until(browser.chips, patience=SLOW_JUDGE)
        browser.expect(abusive, where="video")
