"""Eight clients that cancel, reconnect and send rubbish: `python -m tests.support.soak [--real]`.

It starts a daemon of its own on loopback, and stops by itself.
"""

import argparse
import asyncio
import random
import tempfile
from collections import Counter
from pathlib import Path

import aiohttp
import psutil

from memeveil.store.store import Store
from tests.support.client import Client, upload
from tests.support.daemon import Daemon
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded

CLIENTS = 8
CREDIT = 4
SAMPLES = 10
PATIENCE_SECONDS = 3600


class Soak:
    def __init__(self, daemon, requests):
        self.daemon, self.requests = daemon, requests
        self.outcomes, self.megabytes, self.sent, self.reconnects = Counter(), [], 0, 0
        captions = [ABUSIVE, KIND, *[""] * 18]
        self.files = [
            (
                encoded(
                    draw_meme(caption, seed, (320, 320) if caption else (128, 128), caption == ABUSIVE),
                    "JPEG",
                ),
                caption == ABUSIVE,
            )
            for seed, caption in enumerate(captions * 3)
        ]

    async def run(self):
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            aiohttp.ClientSession() as session,
            asyncio.TaskGroup() as group,
        ):
            for seed in range(CLIENTS):
                group.create_task(self._browser(session, random.Random(seed)))
        assert self.outcomes.total() == self.requests
        return self

    async def _browser(self, session, rng):
        secret, key = Store(self.daemon.home).credentials.invite(), None
        while self.sent < self.requests:
            client = await (await Client.connect(session, self.daemon.port)).sign_in(key or secret)
            key = key or bytes.fromhex(client.mac("key"))
            await self._visit(client, rng)
            self.reconnects += 1
            if rng.random() < 0.5:  # It vanishes with work in hand, which nobody is left to count.
                await client.socket.send_bytes(upload({"id": 0}, self.files[2][0] + rng.randbytes(8)))
                client.transport.abort()
            await client.socket.close()

    async def _visit(self, client, rng):
        expected = {}
        for number in range(rng.randint(10, 90)):
            if self.sent < self.requests:
                self.sent += 1
                expected[number] = await self._send(client, number, rng)
            while len(expected) >= CREDIT:
                await self._take_answer(client, expected)
        while expected:
            await self._take_answer(client, expected)
        await client.settle()
        assert not [message for message in client.inbox if "id" in message], "a second answer"

    async def _send(self, client, number, rng):
        data, is_harmful = rng.choice(self.files)
        header = {
            "id": number,
            "priority": rng.randrange(3),
            "tab": rng.randrange(3),
            "private": rng.random() < 0.1,
        }
        if rng.random() < 0.05:
            data, change, code = rng.choice(
                [
                    (b"", {}, "empty"),
                    (b"<html>", {}, "not_an_image"),
                    (data[:700], {}, "damaged"),
                    (data, {"tab": "one"}, "bad_message"),
                ]
            )
            await client.socket.send_bytes(upload(header | change, data))
            return {code}
        # Most are files that the cache has not seen.
        await client.socket.send_bytes(upload(header, data + rng.randbytes(8 * (rng.random() < 0.8))))
        if is_cancelled := rng.random() < 0.1:
            await client.send(type="cancel", id=number)
        return {"blur" if is_harmful else "show"} | ({"cancelled"} if is_cancelled else set())

    async def _take_answer(self, client, expected):
        while "id" not in (answer := await client.socket.receive_json()):
            pass
        outcome = answer.get("action") or answer["code"]
        assert outcome in expected.pop(answer["id"]), answer
        self.outcomes[outcome] += 1
        if self.outcomes.total() % (self.requests // SAMPLES) == 0:
            parent = psutil.Process(self.daemon.process.pid)
            self.megabytes.append(
                round(sum(each.memory_info().rss for each in [parent, *parent.children()]) / 1e6)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--real", action="store_true", help="with the real models")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), fast=not arguments.real) as daemon:
        soak = asyncio.run(Soak(daemon, arguments.requests).run())
    print(f"Each answered once, over {soak.reconnects} connections: {dict(soak.outcomes)}")
    print("MB after each tenth:", *soak.megabytes)
    assert soak.megabytes[-1] < 1.05 * soak.megabytes[SAMPLES // 2 - 1], "memory grew in the second half"


if __name__ == "__main__":
    main()
