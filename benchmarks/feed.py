"""Scrolls a feed in Chromium with the extension off and on: `python -m benchmarks.feed`.

Times are CPU time of the page's main thread, so other load on the computer hardly moves them. The daemon
is real, with the tests' fast judge in place of the models, which run in another process anyway.
"""

import argparse
import itertools
import json
import math
import tempfile
import urllib.request
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import websocket

from tests.browser.rig.browser import Browser
from tests.browser.rig.screen import Screen
from tests.browser.rig.web import Reply, Web
from tests.support.daemon import Daemon
from tests.support.memes import ABUSIVE, KIND, draw_meme, draw_picture, encoded

STEP = 200
PAGE = """
<style>
  section { position: absolute; display: flex; gap: 24px; padding: 0 24px; font: 14px sans-serif }
  article { width: 330px; border: 1px solid #ccc; border-radius: 8px }
  header, footer { display: flex; gap: 8px; align-items: center; padding: 4px }
  button::before { content: "+" }
</style>
<main></main>
<template><article>
  <header>
    <a href="#"><img src="AVATAR" width="32" height="32"></a>
    <div><b>Name</b> <time>2h</time></div>
  </header>
  <p><span>Some words</span> <a href="#">#tag</a></p>
  <div><a href="#"><img class="meme" width="300" height="300"></a></div>
  <footer><button><span>Like</span></button><button><span>Reply</span></button></footer>
</article></template>
<script src="SCRIPT"></script>"""


class DevTools:
    def __init__(self, driver, is_wanted):
        address = driver.capabilities["goog:chromeOptions"]["debuggerAddress"]
        with urllib.request.urlopen(f"http://{address}/json") as response:
            target = next(target for target in json.load(response) if is_wanted(target["url"]))
        self.socket = websocket.create_connection(target["webSocketDebuggerUrl"], suppress_origin=True)

    def call(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        return next(message for message in self._messages() if "id" in message)["result"]

    def _messages(self):
        while True:
            yield json.loads(self.socket.recv())

    def thread_ms(self):
        metrics = self.call("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    def heap_kib(self):
        for _ in range(3):
            self.call("HeapProfiler.collectGarbage")
        usage = self.call("Runtime.getHeapUsage")
        return (usage["usedSize"] + usage["embedderHeapUsedSize"] + usage["backingStorageSize"]) / 1024

    def start_trace(self):
        categories = {"includedCategories": ["toplevel", "blink.user_timing"], "excludedCategories": ["*"]}
        self.call("Tracing.start", traceConfig=categories)
        self.call("Runtime.evaluate", expression="performance.mark('feed'); performance.clearMarks()")

    def longest_traced_task_ms(self):
        self.call("Tracing.end")
        chunks = itertools.takewhile(lambda m: m["method"] != "Tracing.tracingComplete", self._messages())
        events = [event for chunk in chunks for event in chunk["params"].get("value", [])]
        main = next((event["pid"], event["tid"]) for event in events if event["name"] == "feed")
        return max(event.get("tdur", 0) for event in events if (event["pid"], event["tid"]) == main) / 1000


@dataclass
class Run:
    thread_ms: float = 0
    longest_task_ms: float = 0
    page_kib: list = field(default_factory=list)
    worker_kib: list = field(default_factory=list)


def serve_memes(web):
    """Half are from another origin, and one in twenty is harmful. No two replies are the same file."""
    serial = itertools.count()
    addresses = []
    for seed in range(20):
        file = encoded(draw_meme(KIND if seed else ABUSIVE, seed, marked=not seed), "JPEG", quality=90)
        host = "cdn.test" if seed % 2 else "page.test"
        addresses.append(web.serve(lambda _, file=file: Reply(file + b"%d" % next(serial)), "jpg", host))
    return addresses


def scroll(screen, web, images, trace, **feed):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        extension = folder / "extension" if feed["filtered"] else None
        if extension:
            daemon = stack.enter_context(Daemon(folder / "home"))
            daemon.cli("extension", "--browser", "chromium", "--out", extension)
        browser = stack.enter_context(closing(Browser("chromium", extension, folder, screen, web)))
        if extension:
            browser.await_ready()
        avatar = web.serve(encoded(draw_picture(size=(64, 64))))
        browser.visit(
            PAGE.replace("AVATAR", avatar).replace("SCRIPT", web.file(Path(__file__).with_suffix(".js")))
        )
        page = DevTools(browser.driver, lambda url: url.startswith("http"))
        worker = extension and DevTools(
            browser.driver, lambda url: url == f"{browser.origin}/background/main.js"
        )
        page.call("Performance.enable", timeDomain="threadTicks")

        run = Run()
        for until_image in range(STEP, images + 1, STEP):
            if trace:
                page.start_trace()
            start = page.thread_ms()
            browser.run("await scrollFeed(...args)", until_image, feed)
            run.thread_ms += page.thread_ms() - start
            if trace:
                run.longest_task_ms = max(run.longest_task_ms, page.longest_traced_task_ms())
            run.page_kib.append(page.heap_kib())
            run.worker_kib.append(worker.heap_kib() if worker else 0)
        assert not extension or daemon.judged() >= images, "some images were never judged"
        return run


def report(name, images, off, on):
    def series(values):
        return " ".join(f"{value:.0f}" for value in values)

    added = [with_ - without for with_, without in zip(on.page_kib, off.page_kib, strict=True)]
    added_ms = (on.thread_ms - off.thread_ms) / images
    print(f"A feed that {name}, {images} images")
    print(f"  main thread an image: {off.thread_ms / images:.2f} ms off, {on.thread_ms / images:.2f} ms on")
    print(f"  added an image: {added_ms:.2f} ms ({on.thread_ms / off.thread_ms:.2f}x)")
    if on.longest_task_ms:
        print(f"  longest task: {off.longest_task_ms:.1f} ms off, {on.longest_task_ms:.1f} ms on")
    print(f"  KiB added to the page's heaps, every {STEP} images: {series(added)}")
    print(f"  KiB in the background worker: {series(on.worker_kib)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=2000, help=f"rounded up to a multiple of {STEP}")
    images = math.ceil(parser.parse_args().images / STEP) * STEP
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Screen(Path(folder))) as screen,
        closing(Web()) as web,
    ):
        addresses = serve_memes(web)

        # Tracing costs time for each task, so only the feed that could have long ones is traced.
        for name, recycling in [("removes old posts", True), ("keeps every post", False)]:
            feed = {"addresses": addresses, "recycling": recycling}
            runs = [scroll(screen, web, images, not recycling, filtered=on, **feed) for on in (False, True)]
            report(name, images, *runs)


if __name__ == "__main__":
    main()
