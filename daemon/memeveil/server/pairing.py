"""Pairing codes, and the handshake in which each side proves that it holds the secret."""

import hmac
import secrets

import msgspec
from aiohttp import web

from memeveil.server import replies
from memeveil.server.messages import VERSION, Hello, Proof
from memeveil.service.browsers import Browsers
from memeveil.service.errors import Refused


def code_of(port: int, invitation: bytes) -> str:
    return f"{port}-{invitation.hex('-', 2)}"


def mac(secret: bytes, label: str, port: int, browser_nonce: str, daemon_nonce: str) -> bytes:
    return hmac.digest(secret, f"{label}|{port}|{browser_nonce}|{daemon_nonce}".encode(), "sha256")


async def shake_hands(socket: web.WebSocketResponse, browsers: Browsers, port: int) -> str:
    """Runs the handshake, and returns the credential of the browser's pairing."""
    not_paired = Refused("not_paired", "that code or key is unknown, used or revoked")
    try:
        hello = msgspec.json.decode(await socket.receive_str(), type=Hello)
        if VERSION not in hello.versions:
            raise Refused("bad_version", f"this daemon speaks version {VERSION}; update the older of the two")
        pairing = browsers.pairings().get(hello.credential)
        secret = pairing.key if pairing else browsers.invitations().get(hello.credential)
        if secret is None:
            raise not_paired
        nonce = secrets.token_hex(16)
        ours, theirs, key = (
            mac(secret, label, port, hello.nonce, nonce) for label in ("daemon", "browser", "key")
        )
        await replies.send(socket, replies.Challenge(VERSION, nonce, ours.hex()))
        proof = msgspec.json.decode(await socket.receive_str(), type=Proof).proof
    except (TypeError, ValueError, RecursionError) as error:
        raise Refused("bad_message", f"not a handshake: {error}") from error
    if not hmac.compare_digest(proof, theirs.hex()):
        raise not_paired
    credential = hello.credential if pairing else browsers.redeem(hello.credential, key, hello.browser)
    if credential is None:
        raise not_paired
    return credential
