"""A browser's timed pause, rules for a site, undo, and credit."""

import pytest

from tests.support.client import upload
from tests.support.daemon import PIN
from tests.support.memes import captioned

HATEFUL = captioned("cruel")


async def test_a_browsers_timed_pause_is_for_its_own_profile_and_ends(client, child, page, service):
    assert (await client.ask(type="set", pause_minutes=5, pin=PIN))["type"] == "done"
    policy = await client.next(type="policy", paused=True)
    assert policy["pause_is_timed"] and policy["paused_until"]
    assert (await child.ask(type="set", paused=False))["type"] == "done"
    assert not any(message.get("paused") for message in child.inbox)
    assert (await page.ok("GET status"))["paused_profiles"] == ["adult"]
    await page.ok("POST resume")
    assert (await page.ok("GET status"))["paused_profiles"] == []

    await child.ask(type="set", pause_minutes=0.001, pin=PIN)
    await child.next(type="policy", paused=True)
    assert (await child.next(type="policy", paused=False))["paused_until"] is None


@pytest.mark.parametrize(
    ("tighter", "looser"),
    [
        ({"covered_sites": {"A.org": True}}, {"covered_sites": {"a.org": False}}),
        ({"cover": "solid"}, {"cover": "blur"}),
        ({"unreadable": {"a.org": "asked"}}, {"unreadable": {"a.org": "show"}}),
    ],
)
async def test_only_the_looser_way_needs_the_pin(child, tighter, looser):
    assert (await child.ask(type="set", **tighter))["type"] == "done"
    assert (await child.ask(type="set", **looser))["code"] == "locked"
    assert (await child.ask(type="set", **looser, pin=PIN))["type"] == "done"


async def test_requests_for_sites_are_counted_and_bounded(child, page):
    await child.ask(type="set", unreadable={f"{n}.org": "asked" for n in range(100)})
    assert (await child.ask(type="set", unreadable={"more.org": "asked"}))["code"] == "too_many"
    assert (await page.ok("GET status"))["unanswered"] == 100


async def test_an_undo_puts_back_what_was_there(client):
    async def category():
        return (await client.ask(HATEFUL))["category"]

    await client.ask(HATEFUL, type="correct", label="harmful", id=7)
    await client.ask(HATEFUL, type="correct", label="fine", id=8)
    assert await category() is None
    await client.ask(type="undo", correction=8)
    assert await category() == "marked"
    await client.ask(type="undo", correction=7)
    assert await category() == "hate"
    for spent in (7, 8, 9):
        assert (await client.ask(type="undo", correction=spent))["code"] == "not_found"


async def test_an_undo_needs_the_pin(child):
    await child.ask(HATEFUL, type="correct", label="harmful", id=7, pin=PIN)
    assert (await child.ask(type="undo", correction=7))["code"] == "locked"
    assert (await child.ask(HATEFUL))["category"] == "marked"
    assert (await child.ask(type="undo", correction=7, pin=PIN))["type"] == "done"


async def test_credit_grows_to_what_the_device_takes_at_once(client, service, tmp_path):
    assert client.welcome["credit"] == 4
    service.worker.at_once = 6
    service.household.changes.announce()
    await client.next(type="status", credit=6)
    (tmp_path / "hold").touch()
    for number in range(7):
        await client.socket.send_bytes(upload({"id": number}, captioned("cruel", number)))
    assert (await client.next(type="error"))["id"] == 6
    (tmp_path / "hold").unlink()
