"""Files that each format's own code wrote. They are never written again."""

import json
import shutil
import time
from pathlib import Path

import msgspec
import pytest

from memeveil.models.pack import Pack
from memeveil.policy.profile import Profile
from memeveil.policy.profile_file import from_toml
from memeveil.service.household import Household
from memeveil.store import backup
from memeveil.store.credentials import Pairing
from memeveil.store.database import FILE_NAME
from memeveil.store.formats import FORMAT
from memeveil.store.recovery import open_or_recover
from memeveil.store.review_log import Filter

FILES = Path(__file__).parent / "formats"
WRITTEN = 1_790_000_000.0


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
async def test_a_database_opens_whole(tmp_path, monkeypatch, format):
    monkeypatch.setattr(time, "time", lambda: WRITTEN)
    shutil.copyfile(FILES / f"database-{format}.sqlite", tmp_path / FILE_NAME)
    store, notice = open_or_recover(tmp_path)
    household = Household(store)
    assert (notice, store.setting("port")) == ("", 23456)
    assert household.profiles["adult"] == Profile(0.25, sites={"a.org": 0}, topics=("cats",), paused=True)
    assert [*store.credentials.pairings().values()] == [Pairing(b"k" * 32, "Firefox", "adult", WRITTEN)]
    [(code, secret)] = store.database.rows("SELECT credential, secret FROM invitation")
    assert store.credentials.invitations() == {code: secret}
    assert [(entry.label, files) for entry, files in store.corrected_images("adult")] == [
        ("fine", [b"image"])
    ]
    assert household.lock.is_set == (format > 1)
    if format > 1:
        await household.lock.check("4921")
        assert household.profiles["guest"] == Profile(
            categories={"hate": 0.5}, actions={"hate": "hide"}, keeps_log=True
        )
        [entry] = store.log.page(Filter())
        assert (entry.site, entry.caption, entry.scores, entry.asked) == (
            "b.org",
            "cruel",
            {"hate": 0.9},
            True,
        )
        assert entry.tone == ({"sentiment": "negative"} if format > 2 else {})
        assert (store.log.item(entry.id).thumbnail, list(store.credentials.tokens())) == (
            b"thumbnail",
            ["bot"],
        )


def test_a_backup_opens(tmp_path):
    shutil.copyfile(FILES / "database-3.lifeboat", tmp_path / backup.FILE_NAME)
    store, _ = open_or_recover(tmp_path)
    assert store.credentials.pin() and "guest" in store.profiles()


def test_a_profile_file_opens_whole():
    expected = Profile(0.25, {"hate": 0.5}, {"a.org": 0}, ("cats",), {"hate": "hide"}, keeps_log=True)
    assert from_toml((FILES / "profile-1.toml").read_bytes(), ["hate"]) == expected


def test_a_manifest_with_no_gate_or_tone_opens_whole():
    opened = json.loads(msgspec.json.encode(Pack.open(FILES).manifest))
    roles = [stage.pop("role", None) for stage in opened["stages"]]
    assert roles == ["picture_embedding", "caption_embedding", None, "scores"]
    assert opened == json.loads((FILES / "manifest.json").read_bytes()) | {"format": 2}
