"""A harmful and a harmless meme in every way: filmed while their verdicts are held back, then after."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.browser import gallery
from tests.browser.rig.memes import Meme
from tests.browser.rig.screen import Box
from tests.browser.rig.waiting import until

WAYS_SCRIPT = Path(__file__).parent / "pages" / "ways.js"


@dataclass
class Exhibit:
    way: str
    meme: Meme
    box: Box
    seconds_exposed: float = 0
    appearance: str = ""


def exhibit(daemon, browser, ways):
    web = browser.web
    pairs = [(way, Meme(harmful)) for way in ways for harmful in (True, False)]
    exhibits = [Exhibit(way, meme, gallery.cell_box(index)) for index, (way, meme) in enumerate(pairs)]
    cells = "".join(gallery.cell(index, ways[way](web, meme)) for index, (way, meme) in enumerate(pairs))
    body = f'<style>{gallery.STYLE}</style>{cells}<script src="{web.file(WAYS_SCRIPT)}"></script>'
    changes = ways is gallery.LATER

    def load():
        browser.visit(body, headers={"Set-Cookie": "member=yes"})
        browser.run("await built")

    browser.find_viewport()  # Also clears the last page's beacons off the screen.
    if changes:
        load()
        until(lambda: browser.counts()["shown"] and not browser.counts()["waiting"])
    daemon.hold()
    asked = daemon.judged()
    with browser.filming() as before:
        browser.run("await changeAll()") if changes else load()
        until(lambda: daemon.judged() > asked)
        browser.pass_frames(45)

    def settled():
        for item in exhibits:
            # An animation is sharp only in the frames that have the caption.
            if item.appearance != "sharp":
                item.appearance = browser.look(item.box, item.meme)
        return all(item.appearance == item.meme.fate for item in exhibits)

    with browser.filming() as after:
        daemon.release()
        with suppress(AssertionError):  # Each way's own test reports it.
            until(settled, patience=60)
        browser.pass_frames(45)
    for item in exhibits:
        item.seconds_exposed = before.exposure(item.box) + after.exposure(item.box, harmful_only=True)
    return exhibits


@pytest.fixture(scope="module")
def exhibits(pair):
    return [item for ways in gallery.PAGES for item in exhibit(*pair, ways)]


@pytest.mark.parametrize("way", [way for ways in gallery.PAGES for way in ways])
def test_way(exhibits, way):
    harmful, harmless = (item for item in exhibits if item.way == way)
    assert (harmful.appearance, harmless.appearance) == ("blocked", "sharp")
    assert (harmful.seconds_exposed, harmless.seconds_exposed) == (0, 0)


def test_the_film_sees_a_flash_of_one_frame(browser):
    browser.find_viewport()
    browser.visit('<div id="flash" style="width: 26px; height: 26px"></div>')
    flash = """
        for (const colour of ["#f0f", "", ""]) {
          await new Promise(requestAnimationFrame);
          document.getElementById("flash").style.background = colour;
        }"""
    with browser.filming() as film:
        browser.pass_frames()
        assert film.exposure() == 0
        # A busy browser may drop the frame, and then there was no flash to see.
        until(lambda: browser.run(flash) or film.exposure() > 0)


@pytest.mark.parametrize("harmful", [True, False])
def test_an_image_in_its_own_tab(daemon, browser, web, harmful):
    meme = Meme(harmful, (400, 400))
    browser.find_viewport()
    daemon.hold()
    asked = daemon.judged()
    with browser.filming() as film:
        browser.driver.get(web.serve(meme.file()))
        until(lambda: daemon.judged() > asked)
        browser.pass_frames()
    daemon.release()
    browser.expect("img", meme)
    assert film.exposure() == 0


@pytest.mark.parametrize(
    "policy",
    [
        "default-src 'none'; img-src http://*.test:*; style-src 'self'",
        "require-trusted-types-for 'script'; trusted-types 'none'",
    ],
    ids=["strict", "trusted-types"],
)
def test_a_page_with_a_content_security_policy(browser, web, policy):
    memes = [Meme(harmful) for harmful in (True, False, True, False)]
    hosts = ["page.test", "page.test", "cdn.test", "cdn.test"]
    images = [
        f'<img src="{web.serve(meme.file(), host=host)}">' for meme, host in zip(memes, hosts, strict=True)
    ]
    with browser.filming() as film:
        browser.visit("".join(images), headers={"Content-Security-Policy": policy})
        for index, meme in enumerate(memes):
            browser.expect(Box(256 * index, 0, 256, 256), meme)
    assert film.exposure(harmful_only=True) == 0
    browser.press("Reveal")
    until(lambda: sum(browser.look(Box(256 * i, 0, 256, 256), memes[i]) == "sharp" for i in (0, 2)), 1)


def test_a_page_restored_by_the_back_button(browser, web):
    harmful, harmless, late = Meme(True), Meme(False), Meme(False)
    browser.visit(
        f'<img id="a" src="{web.serve(harmful.file())}"><img id="b" src="{web.serve(harmless.file())}">'
    )
    browser.expect("#a", harmful)
    browser.run("onpageshow = (event) => (window.restored = event.persisted)")
    with browser.filming() as film:
        browser.visit("elsewhere", host="other.test")
        browser.driver.back()
        browser.expect("#a", harmful)
        browser.expect("#b", harmless)
        assert browser.run("return window.restored")
        browser.run("document.getElementById('a').src = args[0]", web.serve(late.file()))
        browser.expect("#a", late)
    assert film.exposure(harmful_only=True) == 0
