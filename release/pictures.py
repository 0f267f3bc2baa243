"""The stores' pictures: the real filter, photographed in Chromium on memes that are drawn here."""

import base64
import io
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from PIL import Image, ImageOps

from memeveil.desktop.entries import ICON
from tests.browser.rig.browser import Browser
from tests.browser.rig.memes import Meme
from tests.browser.rig.screen import Screen
from tests.browser.rig.settings import Settings
from tests.browser.rig.waiting import SLOW_JUDGE
from tests.browser.rig.web import Web
from tests.support.daemon import Daemon
from tests.support.memes import ABUSIVE, KIND, draw_meme

SCREENSHOT, TILE = (1280, 800), (440, 280)
CAPTIONS = [KIND, ABUSIVE, "When the coffee finally kicks in"]
PAGE = """<meta charset="utf-8"><style>
body {{ margin: 0; height: 100vh; display: flex; flex-direction: column; gap: 20px; align-items: center;
  justify-content: center; font: 24px sans-serif; color: {ink}; background: {ground} }}
h1, p {{ margin: 0 }} div {{ display: flex; gap: 32px; margin-top: 36px }}
</style>{content}"""


def write_pictures(out: Path) -> None:
    out.mkdir()
    # The Chrome Web Store wants a margin of 16 pixels.
    ImageOps.expand(Image.open(ICON).convert("RGBA").resize((96, 96)), 16).save(out / "icon-128.png")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen, web = stack.enter_context(closing(Screen(folder))), stack.enter_context(closing(Web()))
        daemon = stack.enter_context(Daemon(folder / "home", fast=False))
        daemon.cli("extension", "--out", folder / "extension")
        browser = stack.enter_context(closing(Browser("chromium", folder / "extension", folder, screen, web)))
        browser.await_ready()

        _show_feed(browser)
        _photograph(browser, SCREENSHOT, out / "screenshot-1-feed.png")
        with Settings(browser, daemon.remote.post("address")) as settings:
            for number, (view, words) in enumerate({"filter": "By category", "lock": "PIN"}.items(), start=2):
                settings.go(view)
                settings.sees(words)
                _photograph(browser, SCREENSHOT, out / f"screenshot-{number}-{view}.png")
        daemon.remote.post("pause", minutes=1)  # Or the tile's own icon would wait for its verdict.
        _show_tile(browser)
        _photograph(browser, TILE, out / "tile-440x280.png")


def _show_feed(browser: Browser) -> None:
    memes = [Meme(caption == ABUSIVE) for caption in CAPTIONS]
    for seed, (meme, caption) in enumerate(zip(memes, CAPTIONS, strict=True)):
        meme.image = draw_meme(caption, seed, (376, 376))
    content = (
        "<h1>The cruel one stays covered</h1><p>Each picture is judged on your own computer.</p>"
        f"<div>{''.join(map(browser.image, memes))}</div>"
    )
    browser.visit(PAGE.format(ink="#1b1d24", ground="#f5f5fa", content=content))
    for meme in memes:
        browser.expect(meme, patience=SLOW_JUDGE)


def _show_tile(browser: Browser) -> None:
    icon = f'<img width="96" src="data:image/png;base64,{base64.b64encode(ICON.read_bytes()).decode()}">'
    content = f"{icon}<h1>memeveil</h1><p>Covers harmful memes</p>"
    browser.visit(PAGE.format(ink="white", ground="#26235f", content=content))


def _photograph(browser: Browser, size: tuple[int, int], path: Path) -> None:
    """Saves the window at exactly that size, with no alpha channel, as the stores demand."""
    command = browser.driver.execute_cdp_cmd
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    command("Emulation.setDeviceMetricsOverride", metrics)
    browser.point(size[0] // 2, size[1] // 2)  # A cover shows its buttons under the pointer.
    browser.pass_frames(60)
    Image.open(io.BytesIO(browser.driver.get_screenshot_as_png())).convert("RGB").save(path)
    command("Emulation.clearDeviceMetricsOverride", {})
