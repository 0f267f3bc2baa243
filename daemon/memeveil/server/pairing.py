"""Pairing codes, and the handshake in which each side proves that it holds the secret."""

import hmac
import secrets

import msgspec
from aiohttp import web

from memeveil.server.messages import VERSION, Hello, Proof
from memeveil.service.service import Refused
from memeveil.store.store import DEFAULT_PROFILE, Pairing, Store


def new_code(store: Store, port: int) -> str:
    return f"{port}-{store.invite().hex('-', 2)}"


def mac(secret: bytes, label: str, port: int, browser_nonce: str, daemon_nonce: str) -> bytes:
    return hmac.digest(secret, f"{label}|{port}|{browser_nonce}|{daemon_nonce}".encode(), "sha256")


async def shake_hands(socket: web.WebSocketResponse, store: Store, port: int) -> Pairing:
    not_paired = Refused("not_paired", "that code or key is unknown, used or revoked; run `memeveil pair`")
    try:
        hello = msgspec.json.decode(await socket.receive_str(), type=Hello)
        if VERSION not in hello.versions:
            raise Refused("bad_version", f"this daemon speaks version {VERSION}; update the older of the two")
        pairing = store.pairings().get(hello.credential)
        secret = pairing.key if pairing else store.invitation(hello.credential)
        if secret is None:
            raise not_paired
        nonce = secrets.token_hex(16)
        ours, theirs, key = (
            mac(secret, label, port, hello.nonce, nonce) for label in ("daemon", "browser", "key")
        )
        await socket.send_json({"type": "challenge", "version": VERSION, "nonce": nonce, "proof": ours.hex()})
        proof = msgspec.json.decode(await socket.receive_str(), type=Proof).proof
    except (TypeError, ValueError, RecursionError) as error:
        raise Refused("bad_message", f"not a handshake: {error}") from error
    if not hmac.compare_digest(proof, theirs.hex()):
        raise not_paired
    if pairing is None:
        pairing = Pairing(key, hello.browser, DEFAULT_PROFILE)
        if not store.redeem(hello.credential, pairing):
            raise not_paired
    return pairing
