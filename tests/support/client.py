"""A client written from docs/protocol.md alone: it shares no code with the server."""

import asyncio
import hashlib
import hmac
import json
import secrets

PLACE = {"tab": 1, "site": "example.org", "private": False}


def secret_of(code):
    return bytes.fromhex(code.strip().split("-", 1)[1].replace("-", ""))


def upload(header, *files):
    text = json.dumps({"type": "judge", **PLACE, "frames": [len(data) for data in files], **header}).encode()
    return len(text).to_bytes(4, "big") + text + b"".join(files)


class Client:
    def __init__(self, socket, port):
        self.socket, self.port, self.inbox = socket, port, []

    @classmethod
    async def connect(cls, session, port):
        return cls(
            await session.ws_connect(f"http://127.0.0.1:{port}/ws", origin="chrome-extension://abc"), port
        )

    @property
    def transport(self):
        return self.socket._response.connection.transport

    async def hello(self, secret, versions=(1,)):
        self.secret, self.nonce = secret, secrets.token_hex(16)
        credential = hashlib.sha256(secret).hexdigest()
        await self.send(
            type="hello", versions=versions, credential=credential, nonce=self.nonce, browser="Test"
        )
        self.challenge = await self.socket.receive_json()
        return self.challenge

    def mac(self, label):
        text = f"{label}|{self.port}|{self.nonce}|{self.challenge['nonce']}"
        return hmac.new(self.secret, text.encode(), "sha256").hexdigest()

    async def prove(self, proof=None):
        await self.send(type="proof", proof=proof or self.mac("browser"))
        return await self.socket.receive_json()

    async def sign_in(self, secret):
        assert (await self.hello(secret))["proof"] == self.mac("daemon")
        self.welcome = await self.prove()
        assert self.welcome["type"] == "welcome"
        self.policy = await self.next(type="policy")
        return self

    async def send(self, **message):
        await self.socket.send_json(message)

    async def next(self, **wanted):
        async with asyncio.timeout(120):
            while True:
                for message in self.inbox:
                    if all(message.get(name, ...) == value for name, value in wanted.items()):
                        self.inbox.remove(message)
                        return message
                self.inbox.append(await self.socket.receive_json())

    async def ask(self, *files, **header):
        header = {"id": 1, **header}
        await (self.socket.send_bytes(upload(header, *files)) if files else self.send(**{**PLACE, **header}))
        return await self.next(id=header["id"])

    async def closing_code(self):
        async with asyncio.timeout(60):
            while isinstance((message := await self.socket.receive()).data, str):
                self.inbox.append(message.json())
        return message.data

    async def settle(self):
        """Returns once the daemon has read all that was sent."""
        await self.send(type="ping")
        await self.next(type="pong")


class Page:
    """A caller of the HTTP API."""

    def __init__(self, session, origin, token):
        self.session, self.origin, self.token = session, origin, token

    @classmethod
    async def open(cls, session, address):
        page = cls(session, address.split("/settings")[0], "")
        page.token = await page.ok("POST session", {"ticket": address.split("=")[1]})
        return page

    async def call(self, route, body=None, headers=None, **query):
        """Returns the status, and the body as JSON or as bytes."""
        method, name = route.split()
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        data = body if isinstance(body, bytes) else json.dumps(body)
        url = f"{self.origin}/api/{name}"
        async with self.session.request(method, url, data=data, headers=headers, params=query) as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.read())

    async def ok(self, route, body=None, **query):
        status, answer = await self.call(route, body, **query)
        assert status == 200, answer
        return answer

    async def refusal(self, route, body=None, **query):
        status, answer = await self.call(route, body, **query)
        assert status >= 400, answer
        return answer["code"]
