"""Signing in, and the PIN."""

from msgspec import Struct

from memeveil.server.api.call import Call


class _Ticket(Struct):
    ticket: str


class _Pin(Struct):
    pin: str


class _Recovery(_Pin):
    code: str


def address(call: Call) -> str:
    return call.access.one_time_address()


async def open_page(call: Call) -> str:
    return call.access.open_page((await call.body(_Ticket)).ticket)


async def unlock(call: Call) -> None:
    await call.household.lock.check((await call.body(_Pin)).pin)
    call.access.unlock(call.caller)


def lock(call: Call) -> None:
    call.access.lock(call.caller)


async def set_pin(call: Call) -> str:
    return _opened(call, await call.household.lock.set((await call.body(_Pin)).pin))


async def recover(call: Call) -> str:
    typed = await call.body(_Recovery)
    return _opened(call, await call.household.lock.recover(typed.code, typed.pin))


def remove_pin(call: Call) -> None:
    call.household.lock.remove()


def _opened(call: Call, recovery_code: str) -> str:
    call.access.unlock(call.caller)
    return recovery_code
