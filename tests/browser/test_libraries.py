"""Real third-party code, from npm, with the filter on."""

import json

import cv2
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.rig.memes import Meme
from tests.browser.rig.screen import Box, green
from tests.browser.rig.waiting import until


def drag(browser, x, y, right, down):
    browser.point(x, y)
    ActionChains(browser.driver).click_and_hold().move_by_offset(5, 5).move_by_offset(
        right - 5, down - 5
    ).pause(0.2).release().perform()


def test_photoswipe_lightbox(browser, web, load):
    memes = [Meme(False, (600, 600)), Meme(True, (600, 600))]
    urls = [web.serve(meme.file()) for meme in memes]
    links = "".join(
        f'<a href="{url}" data-pswp-width="600" data-pswp-height="600"><img src="{url}" width="200"></a>'
        for url in urls
    )
    library = load(
        "photoswipe/dist/photoswipe.css",
        "photoswipe/dist/umd/photoswipe.umd.min.js",
        "photoswipe/dist/umd/photoswipe-lightbox.umd.min.js",
    )
    start = "new PhotoSwipeLightbox({gallery: 'main', children: 'a', pswpModule: PhotoSwipe}).init()"
    slide = ".pswp__item[aria-hidden=false] img:not(.pswp__img--placeholder)"

    def settled_on(index):
        return browser.run("return window.pswp?.opener.isOpen && pswp.currIndex === args[0]", index)

    with browser.filming() as film:
        browser.visit(f"{library}<main>{links}</main><script>{start}</script>")
        browser.expect(memes[0], where="img")
        browser.click(100, 100)
        until(lambda: settled_on(0))
        browser.expect(memes[0], where=slide)
        browser.type(Keys.ARROW_RIGHT)
        until(lambda: settled_on(1))
        browser.expect(memes[1], where=slide)
    assert film.exposure(harmful_only=True) == 0
    until(lambda: len(browser.chips()), 1)
    browser.press("Reveal")
    browser.expect(memes[1], "sharp", slide)
    browser.type(Keys.ESCAPE)
    until(lambda: browser.run("return !window.pswp"))


def test_clusterize_virtual_list(browser, web, load):
    memes = [Meme(harmful=n % 3 == 0) for n in range(12)]
    urls = [web.serve(meme.file()) for meme in memes]
    rows = [f'<div style="height: 256px"><img src="{urls[n % 12]}"></div>' for n in range(1200)]
    area = '<div id="scroller" style="height: 768px; overflow: auto"><div id="content"></div></div>'
    options = {"rows": rows, "scrollId": "scroller", "contentId": "content", "rows_in_block": 4}
    start = f"new Clusterize({json.dumps(options)})"
    with browser.filming() as film:
        browser.visit(f"{load('clusterize.js/clusterize.js')}{area}<script>{start}</script>")
        for first in (0, 5, 400, 1197, 31):
            browser.run("scroller.scrollTop = args[0] * 256", first)
            for row in range(3):
                browser.expect(memes[(first + row) % 12], where=Box(0, 256 * row, 256, 256))
    assert film.exposure(harmful_only=True) == 0
    assert browser.run("return document.images.length") < 30


def test_leaflet_map(daemon, browser, web, load):
    tile = Meme(False).file()
    for x in range(8):
        for y in range(8):
            address = web.serve(tile, host="tiles.test", path=f"/3/{x}/{y}.png")
    template = address.replace("/3/7/7", "/{z}/{x}/{y}")
    start = f"map = L.map('map').setView([0, 0], 3); L.tileLayer('{template}').addTo(map)"
    daemon.hold()
    judged = daemon.judged()
    library = load("leaflet/dist/leaflet.css", "leaflet/dist/leaflet.js")
    browser.visit(
        f'{library}<div id="map" style="width: 768px; height: 768px"></div><script>{start}</script>'
    )

    def is_tiled():
        return green(browser.pixels(browser.box("#map"))).mean() > 0.035

    until(is_tiled)
    drag(browser, 600, 400, -400, 10)
    until(lambda: browser.run("return map.getCenter().lng") > 50)
    until(is_tiled)
    assert daemon.judged() == judged


def test_konva_editor(daemon, browser, web, load):
    judged = daemon.judged()
    browser.visit(f'{load("konva/konva.min.js")}<div id="editor"></div>')
    start = """
        const image = Object.assign(new Image(), { src: args[0] });
        await image.decode();
        const layer = new Konva.Layer();
        new Konva.Stage({ container: "editor", width: 800, height: 500 }).add(layer);
        layer.add(new Konva.Image({ image, draggable: true }));"""
    photo = Meme(True)
    browser.run(start, web.serve(photo.file()))
    browser.keeps(photo, "sharp", Box(0, 0, 256, 256))
    drag(browser, 60, 60, 300, 100)
    browser.keeps(photo, "sharp", Box(300, 100, 256, 256))
    assert browser.look(photo, Box(0, 0, 256, 256)) != "sharp"
    assert daemon.judged() == judged


@pytest.mark.parametrize(
    "render",
    [
        "box.append(Object.assign(new Image(), { src: code.createDataURL(8, 32) }))",
        "box.append(canvas); code.renderTo2dContext(canvas.getContext('2d'), 8)",
    ],
    ids=["img", "canvas"],
)
def test_a_sign_in_qr_code_scans(browser, load, render):
    secret = "https://login.example/qr/7f3a91"
    library = load("qrcode-generator/dist/qrcode.js")
    browser.visit(f'{library}<h1>Sign in</h1><div id="box" style="padding: 40px; width: 400px"></div>')
    make = """
        const canvas = Object.assign(document.createElement("canvas"), { width: 300, height: 300 });
        const code = qrcode(0, "M");
        code.addData(args[0]);
        code.make();"""
    browser.run(make + render, secret)
    until(lambda: cv2.QRCodeDetector().detectAndDecode(browser.pixels(browser.box("#box")))[0], secret)
