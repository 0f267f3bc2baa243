"""What a parent is told: the week, what is repeated, and each browser's gaps."""

from datetime import date, timedelta

from memeveil.service import quiet_browsers
from memeveil.service.quiet_browsers import QuietBrowsers, open_brands
from memeveil.service.review import Blocked
from tests.support.client import Page


def log(store, key, category, site="a.org", days_ago=0, **scores):
    store.log.add(Blocked("child", key, site, category, scores, "a caption", b"", b""))
    day = (date.today() - timedelta(days_ago)).isoformat()
    store.database.change("UPDATE blocked SET day = ? WHERE id = (SELECT max(id) FROM blocked)", day)


async def test_the_week_by_category_and_site_beside_the_week_before(page, store):
    for number, (category, site, ago) in enumerate(
        [
            ("hate", "a.org", 0),
            ("hate", "b.org", 6),
            ("offensive", "b.org", 6),
            ("hate", "a.org", 7),
            ("hate", "c.org", 14),
        ]
    ):
        log(store, str(number), category, site, ago)
    [week] = (await page.ok("GET week"))["weeks"]
    assert week["total"] == {"name": "child", "now": 3, "before": 1}
    assert [day["count"] for day in week["days"]] == [2, 0, 0, 0, 0, 0, 1]
    assert [tuple(each.values()) for each in week["categories"]] == [("hate", 2, 1), ("offensive", 1, 0)]
    assert [tuple(each.values()) for each in week["sites"]] == [("b.org", 2, 0), ("a.org", 1, 1)]


async def test_what_is_repeated_is_noticed_and_a_locked_page_learns_no_more(
    page, child, store, session, server
):
    locked = await Page.open(session, server.access.one_time_address())
    for key, ago in [("old", 7), ("same", 1), ("same", 0), ("other", 0)]:
        log(store, key, "bullying", days_ago=ago)
    log(store, "1", "topic:self-harm")
    log(store, "2", "topic:self-harm")
    assert not (await locked.ok("GET status"))["needs_attention"]
    log(store, "3", "hate", **{"topic:self-harm": 0.6})
    status = await locked.ok("GET status")
    assert status["needs_attention"] and "self-harm" not in str(status)
    assert (await page.ok("GET week"))["concerns"] == [
        {"profile": "child", "category": "topic:self-harm", "count": 3}
    ]
    await page.ok("DELETE concerns")
    assert not (await locked.ok("GET status"))["needs_attention"]


async def test_a_browser_says_what_it_covers_and_is_missed_only_while_it_is_open(page, client, service):
    async def browser():
        return (await page.ok("GET settings"))["browsers"][0]

    assert (await browser())["private_windows"] == "unknown"
    await client.send(type="coverage", private_windows="open", all_sites=False, brand="Brave")
    await client.settle()
    assert [(await browser())[key] for key in ("private_windows", "all_sites", "name")] == [
        "open",
        False,
        "Brave",
    ]
    watch = QuietBrowsers(service.household.browsers)
    for _ in range(3):
        watch.check({"Brave"})
    await client.socket.close()
    while (await browser())["connected"]:
        pass
    for brands in ({"Firefox"}, {"Firefox"}, {"Brave"}, set()):
        watch.check(brands)
    assert (await browser())["quiet_seconds"] == 0
    for _ in range(3):
        watch.check({"Brave"})
    assert (await browser())["quiet_seconds"] == 120
    await page.ok("DELETE quiet", id=(await browser())["id"])
    assert (await browser())["quiet_seconds"] == 0


def test_a_running_process_is_found_by_its_name(monkeypatch):
    own = quiet_browsers.psutil.Process().name().lower()
    monkeypatch.setattr(quiet_browsers, "PROCESS_NAMES", {"Running": {own}, "Closed": {"no such program"}})
    assert open_brands(of_every_account=False) == {"Running"}
