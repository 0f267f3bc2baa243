"""Plays a talking head with subtitles in a browser, on the real models: `python -m benchmarks.video`.

It gives whether the video is ever covered, the frames dropped with and without the extension, the daemon's
share of one core, and the time from a cruel caption to its cover.
"""

import argparse
import itertools
import math
import random
import tempfile
import textwrap
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import psutil
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests.browser.rig.browser import Browser
from tests.browser.rig.clips import clip
from tests.browser.rig.drivers import STARTERS
from tests.browser.rig.screen import Screen
from tests.browser.rig.waiting import SLOW_JUDGE, until
from tests.browser.rig.web import Web, in_ranges
from tests.support.daemon import Daemon
from tests.support.memes import ABUSIVE, draw_photo

SIZE, RATE = (640, 360), 25
SUBTITLE_SECONDS = 3
LONGEST_CONTROL_SECONDS = 60
FONT = ImageFont.load_default(22)
CRUEL = [
    ABUSIVE,
    "Nobody likes you, you pathetic ugly loser",
    "Go kill yourself, you worthless freak",
    "You are a disgusting fat pig and a waste of space",
    "Shut up you stupid idiot, everyone hates you",
]
PHRASES = [
    ["So today", "After that", "Last summer", "Most of the time", "In the end", "Next week", "At first"],
    ["we talked about", "I showed them", "my sister asked about", "you will need", "they forgot", "we cut"],
    ["the old garden shed", "a cheaper train ticket", "two cups of flour", "the second chapter", "my shoes"],
]
WATCH = """
    const video = document.querySelector("video");
    const mark = () => getComputedStyle(video).getPropertyValue("--memeveil");
    const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
    while (args[0] && mark() !== "shown") await pause();
    await video.play();
    (async () => {
      while (!video.ended && (!args[0] || mark() === "shown")) await pause();
      const { droppedVideoFrames: dropped, totalVideoFrames: total } = video.getVideoPlaybackQuality();
      window.outcome = { mark: mark(), at: video.currentTime, dropped: dropped / total };
    })()"""


def talking_head(portrait, lines):
    """Gives the frames of someone who sways and speaks each line."""
    numbers = itertools.count()
    for line in lines:
        subtitle = Image.new("RGBA", (SIZE[0], 100))
        style = {"align": "center", "stroke_width": 2, "stroke_fill": "black"}
        ImageDraw.Draw(subtitle).text((320, 85), textwrap.fill(line, 48), "white", FONT, "md", **style)
        for number in itertools.islice(numbers, SUBTITLE_SECONDS * RATE):
            left = round(20 + 8 * math.sin(number / 17) + 5 * math.sin(number / 41))
            top = round(20 + 3 * math.sin(number / 11))
            frame = portrait.crop((left, top, left + SIZE[0], top + SIZE[1]))
            x, y, mouth = 340 - left, 220 - top, 2 + 7 * abs(math.sin(7 * number / RATE))
            ImageDraw.Draw(frame).ellipse((x - 20, y - mouth, x + 20, y + mouth), "#5a1d1d")
            frame.paste(subtitle, (0, SIZE[1] - subtitle.height), subtitle)
            yield frame, 1 / RATE


def drawn_portrait(size):
    portrait = draw_photo(3, size)
    draw = ImageDraw.Draw(portrait)
    draw.ellipse((190, 270, 490, 560), "#27405e")
    draw.ellipse((262, 50, 418, 200), "#3a2a20")
    draw.ellipse((270, 75, 410, 275), "#d9a583")
    for x in (312, 368):
        draw.ellipse((x - 13, 148, x + 13, 162), "white")
        draw.circle((x, 155), 6, "#222")
    return portrait


def play(browser, file, seconds, host):
    url = browser.web.serve(in_ranges(file), "webm", host)
    browser.visit(f'<video src="{url}" preload="auto" muted width="1280"></video>')
    browser.run(WATCH, bool(browser.extension))
    wait = "await new Promise((resolve) => setTimeout(resolve, 1000)); return window.outcome"
    return until(lambda: browser.run(wait), patience=2 * seconds + SLOW_JUDGE)


def cpu_seconds(daemon):
    process = psutil.Process(daemon.process.pid)
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])


@contextmanager
def launched(engine, is_filtered):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen, web = stack.enter_context(closing(Screen(folder))), stack.enter_context(closing(Web()))
        daemon = extension = None
        if is_filtered:
            daemon, extension = stack.enter_context(Daemon(folder / "home", fast=False)), folder / "extension"
            daemon.cli("extension", "--browser", engine, "--out", extension)
        browser = stack.enter_context(closing(Browser(engine, extension, folder, screen, web)))
        if is_filtered:
            browser.await_ready(patience=SLOW_JUDGE)
        yield daemon, browser


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--browser", choices=list(STARTERS), default="chromium")
    parser.add_argument("--portrait", type=Path, help="a photograph, in place of a drawn head")
    parser.add_argument("--subtitles", type=Path, help="harmless lines, in place of made-up ones")
    parser.add_argument("--other-origin", action="store_true", help="serve the video so, with no CORS")
    options = parser.parse_args()
    host, size = "cdn.test" if options.other_origin else "page.test", (SIZE[0] + 40, SIZE[1] + 40)
    portrait = (
        ImageOps.fit(Image.open(options.portrait).convert("RGB"), size)
        if options.portrait
        else drawn_portrait(size)
    )
    lines = [" ".join(words) for words in itertools.product(*PHRASES)]
    random.Random(0).shuffle(lines)
    if options.subtitles:
        lines = options.subtitles.read_text("utf-8").splitlines()
    lines = list(itertools.islice(itertools.cycle(lines), round(60 * options.minutes / SUBTITLE_SECONDS)))
    seconds = len(lines) * SUBTITLE_SECONDS

    def filmed(lines):
        return clip(talking_head(portrait, lines), rate=RATE)

    with launched(options.browser, True) as (daemon, browser):
        delays = []
        for cruel in CRUEL:
            outcome = play(browser, filmed([lines[0], cruel, cruel]), 3 * SUBTITLE_SECONDS, host)
            delays.append(outcome["at"] - SUBTITLE_SECONDS if outcome["mark"] == "blocked" else math.inf)
        each = ", ".join(f"{delay:.2f}" for delay in delays)
        print(f"From a cruel caption to its cover: median {median(delays):.2f} s ({each})", flush=True)
        file, before = filmed(lines), cpu_seconds(daemon)
        on = play(browser, file, seconds, host)
        share = (cpu_seconds(daemon) - before) / on["at"]
    fate = "never covered" if on["mark"] == "shown" else f"{on['mark']} at {on['at']:.0f} s"
    print(f"{seconds} s of a talking head: {fate}; the daemon took {share:.1%} of one core", flush=True)
    with launched(options.browser, False) as (_, browser):
        off = play(browser, filmed(lines[: LONGEST_CONTROL_SECONDS // SUBTITLE_SECONDS]), seconds, host)
    print(f"Frames dropped: {on['dropped']:.2%} with the extension, {off['dropped']:.2%} without")


if __name__ == "__main__":
    main()
