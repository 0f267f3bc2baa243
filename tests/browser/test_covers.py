"""A cover is quiet, and its buttons are covered and clipped wherever its image is."""

import numpy as np
import pytest

from tests.browser.rig.clips import clip
from tests.browser.rig.memes import Meme
from tests.browser.rig.screen import Box
from tests.browser.rig.settings import photograph
from tests.browser.rig.waiting import until

RED = "position: fixed; background: #f00"


def is_all_red(browser, selector):
    return (browser.pixels(browser.box(selector)) == (255, 0, 0)).all()


@pytest.mark.parametrize("cover", ["blur", "solid"])
@pytest.mark.parametrize(("page", "least", "most"), [("oklch(0.18 0 0)", 0, 80), ("#fff", 140, 225)])
def test_a_cover_takes_the_pages_own_light_or_dark(browser, web, cover, page, least, most):
    meme, filmed = Meme(True), Meme(True)
    meme.image.paste("white", (0, 160, 256, 256))
    others = (
        browser.image(Meme(False)) + browser.image(Meme(True), 'width="90"') + browser.unreadable(Meme(False))
    )
    video = f'<video src="{web.serve(clip([(filmed.image, 1)]), "webm")}"></video>'
    browser.set(cover=cover)
    browser.visit(
        f'<main style="background: {page}; padding: 20px">{browser.image(meme)} {video} {others}</main>'
    )
    until(lambda: len(browser.chips()), 4)
    for selector in ("img", "video"):
        until(lambda selector=selector: least < np.median(browser.pixels(browser.box(selector))) < most)
    foot = Box(20, 180, 256, 96)
    until(lambda: len(np.unique(browser.pixels(foot).reshape(-1, 3), axis=0)) == 1, cover == "solid")
    browser.point(40, 40)
    until(lambda: any(chip["open"] for chip in browser.chips()))
    photograph(browser.driver, f"cover-{cover}-{'light' if least else 'dark'}")


def test_the_buttons_show_only_under_the_pointer(browser):
    browser.show(Meme(True))
    x, y = until(browser.chips)[0]["centre"]

    def has_buttons():
        return np.ptp(browser.pixels(Box(x - 90, y + 14, 180, 12)).mean(axis=2)) > 80

    browser.pass_frames()
    assert not has_buttons()
    browser.point(10, 10)
    until(has_buttons)
    browser.point(600, 10)
    until(has_buttons, False)


@pytest.mark.parametrize(
    "place",
    [
        "inset: 0 0 auto; height: 125px",
        "left: 140px; top: 100px; width: 300px; height: 200px",
        "inset: 10px auto auto 10px; width: 236px; height: 236px",
    ],
    ids=["header", "menu", "menu-within"],
)
def test_nothing_of_ours_lies_over_what_covers_an_image(browser, place):
    browser.visit(f'{browser.image(Meme(True))}<nav hidden style="{RED}; {place}"></nav>')
    browser.point(3, 252)
    until(lambda: [chip["open"] for chip in browser.chips()], [True])
    browser.run("document.querySelector('nav').hidden = false")
    until(lambda: is_all_red(browser, "nav"))
    browser.point(200, 110)
    browser.pass_frames(30)
    assert is_all_red(browser, "nav")


def test_a_scrim_over_the_page_hides_a_chip_and_a_tint_on_its_image_does_not(browser):
    tint = '<div style="position: absolute; top: 0; width: 256px; height: 256px; background: #0006"></div>'
    meme = Meme(True)
    browser.visit(
        f'{browser.image(meme)}{tint}<nav hidden style="position: fixed; inset: 0; background: #0006"></nav>'
    )
    browser.press("Reveal")
    browser.press("Cover")
    browser.run("document.querySelector('nav').hidden = false")
    until(browser.chips, [])


def test_a_chip_is_clipped_with_its_image_in_a_carousel(browser):
    slide = browser.image(Meme(True), 'style="margin-left: 270px"')
    beside = '<i style="position: absolute; top: 0; left: 400px; width: 300px; height: 256px"></i>'
    carousel = f'<div style="width: 400px; overflow: hidden">{slide}</div>'
    browser.visit(f'<body style="background: #f00">{carousel}{beside}')
    until(lambda: browser.counts()["blocked"], 1)
    browser.point(300, 30)
    browser.pass_frames(30)
    assert is_all_red(browser, "i")


def test_our_own_message_lies_over_the_chips(browser):
    first, low = Meme(True), Meme(True)
    under_the_toast = 'style="position: fixed; left: calc(50% - 128px); bottom: -80px"'
    browser.visit(browser.image(first) + browser.image(low, under_the_toast))
    until(lambda: len(browser.chips()), 2)
    browser.press("This is fine")
    until(lambda: browser.inspect("toast"))
    browser.pass_frames(20)
    strip = Box(browser.viewport.width // 2 - 100, browser.viewport.height - 68, 200, 8)
    assert browser.pixels(strip).max() < 60
