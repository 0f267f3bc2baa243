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
    call.household.profile(wanted.profile)
    code = code_of(call.access.port, call.service.store.credentials.invite(wanted.profile))
    return {"code": code, "steps": call.host.steps_to_add(wanted.browser, code)}


async def assign(call: Call) -> None:
    wanted = await call.body(_Assignment)
    call.household.profile(wanted.profile)
    call.service.store.credentials.assign(wanted.id, wanted.profile)
    call.household.changes.announce()


def revoke(call: Call) -> None:
    call.service.store.credentials.revoke(call.query(_Id).id)
    call.household.changes.announce()


async def new_token(call: Call) -> str:
    token = call.service.store.credentials.new_token((await call.body(_NewToken)).name)
    call.household.changes.announce()
    return token


def revoke_token(call: Call) -> None:
    call.service.store.credentials.revoke_token(call.query(Named).name)
    call.household.changes.announce()
