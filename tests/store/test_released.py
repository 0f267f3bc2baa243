"""A data folder that memeveil 0.3 wrote through its own commands and API. It is never written again."""

import io
import json
import shutil
import time
import zipfile
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest

from memeveil.desktop.host import DesktopHost
from memeveil.server.app import Server, listen
from memeveil.service.household import Household
from tests.support.client import Client, Page, secret_of
from tests.support.daemon import PIN
from tests.support.fast_judge import FAST_PACK, FastJudge

FOLDER = Path(__file__).parent / "formats" / "released-0.3"
SECRETS = json.loads((FOLDER / "secrets.json").read_text())
UNBLOCKED, MARKED = ((FOLDER / f"{name}.png").read_bytes() for name in ("unblocked", "marked"))


@pytest.fixture
async def server(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: SECRETS["written"] + 60)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    household, notice = Household.open_or_recover(tmp_path)
    assert (notice, household.settings.port) == ("", SECRETS["port"])
    host = DesktopHost(household, FAST_PACK, lambda *_: FastJudge(tmp_path))
    with closing(host.service):
        await (started := Server(host.service, listen(0), host)).start()
        yield started
        await started.stop(on_purpose=False)


async def test_it_opens_whole(server):
    async with aiohttp.ClientSession() as session:
        page = await Page.open(session, server.access.one_time_address())
        assert await page.refusal("GET settings") == "locked"
        await page.ok("POST unlock", {"pin": PIN})
        profiles = {each["name"]: each for each in (await page.ok("GET settings"))["profiles"]}
        assert profiles["adult"]["trusted"]
        assert [profiles["zoë"][key] for key in ("categories", "actions", "topics", "sites")] == [
            {"hate": "strict"},
            {"hate": "hide"},
            ["spiders"],
            {"www.a.org": "off", "intranet": "relaxed", "xn--bcher-kva.de": "strict"},
        ]
        for profile in profiles.values():
            later_settings = [profile[key] for key in ("video", "cover", "covered_sites", "unreadable")]
            assert later_settings == ["all", "blur", [], {}]
        entries = (await page.ok("GET log"))["entries"]
        assert [(each["caption"], each["site"], each["asked"], each["correction"]) for each in entries] == [
            ("unblocked", "b.org", False, "fine"),
            ("asked", "b.org", True, None),
            ("logged", "b.org", False, None),
        ]
        assert (await page.ok("GET thumbnail", id=entries[0]["id"])).startswith(b"\xff\xd8")

        corrections = await page.ok("GET corrections", name="zoë")
        assert [(each["label"], each["is_whole"]) for each in corrections] == [
            ("fine", False),
            ("harmful", True),
        ]
        child = await (await Client.connect(session, server.port)).sign_in(bytes.fromhex(SECRETS["key"]))
        assert (child.policy["profile"], child.policy["locked"]) == ("zoë", True)
        assert [(await child.ask(image))["action"] for image in (UNBLOCKED, MARKED)] == ["show", "hide"]
        # The browser has met the image again, so its correction is now whole.
        archive = zipfile.ZipFile(io.BytesIO(await page.ok("GET corrections.zip", name="zoë")))
        assert [archive.read(name) for name in archive.namelist()] == [UNBLOCKED, MARKED]

        teen = await (await Client.connect(session, server.port)).sign_in(secret_of(SECRETS["standing_code"]))
        assert teen.policy["profile"] == "teen"
        assert (await Page(session, page.origin, SECRETS["token"]).ok("POST judge", MARKED))["flagged"]
        assert await page.ok("POST recover", {"code": SECRETS["recovery"], "pin": "another"})
