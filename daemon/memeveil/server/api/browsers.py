"""Letting browsers and bots in, and shutting them out."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from memeveil.server.api.call import Call, Named
from memeveil.server.pairing import code_of


class _NewBrowser(Struct):
    browser: Literal["chromium", "firefox"]
    profile: str


class _Assignment(Struct):
    id: str
    profile: str


class _Id(Struct):
    id: str


class _NewToken(Struct):
    name: Annotated[str, Meta(min_length=1, max_length=40)]


async def add(call: Call) -> object:
    wanted = await call.body(_NewBrowser)
    code = code_of(call.access.port, call.household.browsers.invite(wanted.profile))
    return {"code": code, "steps": call.host.steps_to_add(wanted.browser, code)}


async def assign(call: Call) -> None:
    wanted = await call.body(_Assignment)
    call.household.browsers.assign(wanted.id, wanted.profile)


def revoke(call: Call) -> None:
    call.household.browsers.revoke(call.query(_Id).id)


async def new_token(call: Call) -> str:
    return call.household.tokens.create((await call.body(_NewToken)).name)


def revoke_token(call: Call) -> None:
    call.household.tokens.revoke(call.query(Named).name)
