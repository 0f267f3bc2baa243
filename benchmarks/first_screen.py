"""The wait in Chromium, with the real models: `python -m benchmarks.first_screen MEMES ORDINARY`."""

import argparse
import http.client
import itertools
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import mean, median

from memeveil.bench import samples
from memeveil.cli.batch import files_in
from tests.browser.rig.browser import Browser
from tests.browser.rig.screen import Screen
from tests.browser.rig.web import Web
from tests.support.daemon import Daemon

SIDE = 512
SCREEN = 12
# Four across and three down fill the window.
STYLE = """<style>
  main { display: grid; grid-template-columns: repeat(4, 1fr) }
  img { width: 100%; height: 33vh }
</style>"""
APPEND = """
const images = args[0].map((src) => Object.assign(new Image(), { src }));
document.querySelector("main").append(...images);"""
IS_SETTLED = """
const markOf = (image) => getComputedStyle(image).getPropertyValue("--memeveil");
const isSettled = (image) => ["shown", "blocked", "unchecked"].includes(markOf(image));"""
SETTLE = (
    IS_SETTLED
    + """
const start = performance.now();
while (!images.every(isSettled)) await new Promise((resolve) => setTimeout(resolve, 10));
return performance.now() - start;"""
)
SCROLL = (
    IS_SETTLED
    + """
const [seconds, shares, images] = [args[0], [], [...document.images]];
const start = performance.now();
while (scrollY + innerHeight < document.documentElement.scrollHeight - 1) {
  scrollTo(0, (performance.now() - start) / 1000 / seconds * innerHeight);
  await new Promise((resolve) => setTimeout(resolve, 100));
  const waiting = images.filter((image) => !isSettled(image));
  const boxes = waiting.map((image) => image.getBoundingClientRect());
  const heightOf = (box) => Math.max(0, Math.min(box.bottom, innerHeight) - Math.max(box.top, 0));
  const areas = boxes.map((box) => box.width * heightOf(box));
  shares.push(areas.reduce((sum, area) => sum + area, 0) / innerWidth / innerHeight);
}
return shares;"""
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memes", type=Path)
    parser.add_argument("ordinary", type=Path)
    parser.add_argument("--screens", type=int, default=8)
    arguments = parser.parse_args()
    memes, ordinary = (
        samples.from_files(list(files_in([each]))) for each in (arguments.memes, arguments.ordinary)
    )
    mix = samples.browsing_mix(memes, ordinary)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen, web = stack.enter_context(closing(Screen(folder))), stack.enter_context(closing(Web()))
        daemon = stack.enter_context(Daemon(folder / "home", fast=False))
        daemon.cli("extension", "--browser", "chromium", "--out", folder / "extension")
        browser = stack.enter_context(closing(Browser("chromium", folder / "extension", folder, screen, web)))
        browser.await_ready()

        def addresses(images, count):
            return [
                web.serve(samples.as_jpeg(image, SIDE), "jpg") for image in itertools.islice(images, count)
            ]

        def settle(images, count):
            served = addresses(images, count)
            browser.visit(f"{STYLE}<main></main>")
            return browser.run(APPEND + SETTLE, served)

        settle(memes, 2)
        one_meme = mean(
            daemon_ms(daemon, samples.as_jpeg(meme, SIDE)) for meme in itertools.islice(memes, SCREEN)
        )
        screens = [settle(mix, SCREEN) for _ in range(arguments.screens)]
        print(f"A new meme, asked of the daemon directly: {one_meme:.0f} ms")
        print(f"A first screen: mean {mean(screens):.0f} ms, median {median(screens):.0f} ms")
        print(f"That is the time of {mean(screens) / one_meme:.1f} memes")
        for seconds in (4, 2):
            settle(mix, SCREEN)
            browser.run(APPEND, addresses(mix, 5 * SCREEN))
            print(f"A screen in {seconds} s: {mean(browser.run(SCROLL, seconds)):.1%} of it is waiting")


def daemon_ms(daemon, data):
    address, start = daemon.remote.address, time.perf_counter()
    with closing(http.client.HTTPConnection("127.0.0.1", address.port)) as connection:
        connection.request("POST", "/api/timed", data, {"Authorization": f"Bearer {address.key}"})
        answer = connection.getresponse()
        assert answer.status == 200 or b"unread_text" in answer.read()
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    main()
