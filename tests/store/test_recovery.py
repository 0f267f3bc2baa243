import random
import sqlite3
import time
from contextlib import closing

import pytest

from memeveil.policy.profile import Profile
from memeveil.store import backup
from memeveil.store.credentials import StoredPin, credential_of
from memeveil.store.database import FILE_NAME, StoreError
from memeveil.store.formats import FORMAT
from memeveil.store.recovery import open_or_recover
from memeveil.store.review_log import Blocked
from memeveil.store.store import Store
from tests.support.systems import HAS_MODES

PIN, STRICT = StoredPin(b"salt", b"digest", b"recovery"), Profile(0.5, topics=("gore",))
PAGE = 4096


@pytest.fixture
def file(store):
    store.save_profile("child", STRICT)
    store.credentials.redeem(credential_of(store.credentials.invite("child")), b"key", "Firefox")
    store.credentials.save_pin(PIN)
    for number in range(40):
        store.save_correction("child", str(number), "harmful", b"", [bytes(1000)])
    store.database.close()
    return store.database.path


def assert_locked(store):
    assert (store.credentials.pin(), store.profiles()["child"]) == (PIN, STRICT)
    assert [pairing.profile for pairing in store.credentials.pairings().values()] == ["child"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"garbage" * 999,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"topics"', b'"top\xff\xfes"'),
        lambda data: data.replace(b'"topics"', b"{topics}"),
    ],
    ids=["emptied", "overwritten", "cut short", "not text", "not a profile"],
)
def test_a_damaged_file_is_set_aside_and_the_lock_holds(file, tmp_path, damage):
    file.write_bytes(damaged := damage(file.read_bytes()))
    with pytest.raises(StoreError, match="is damaged"), closing((opened := Store(tmp_path)).database):
        opened.profiles()
    store, notice = open_or_recover(tmp_path)
    [aside] = tmp_path.glob(f"damaged-*/{FILE_NAME}")
    assert aside.read_bytes() == damaged and str(aside.parent) in notice
    assert_locked(store)
    assert not HAS_MODES or not [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077]
    assert open_or_recover(tmp_path)[1] == ""


def test_whichever_page_is_lost_the_lock_holds_and_most_corrections_stay(file, tmp_path):
    whole, kept = file.read_bytes(), []
    for start in range(0, len(whole), PAGE):
        file.write_bytes(whole[:start] + random.Random(start).randbytes(PAGE) + whole[start + PAGE :])
        store, _ = open_or_recover(tmp_path)
        assert_locked(store)
        kept.append(len(store.corrections("child")))
        store.database.close()
    assert sum(count >= 35 for count in kept) > 0.8 * len(kept)


def test_with_no_backup_it_stays_shut_and_changes_nothing(file, tmp_path):
    for path in (file, tmp_path / backup.FILE_NAME):
        path.write_bytes(b"garbage" * 99)
    with pytest.raises(StoreError, match="Nothing was changed"):
        open_or_recover(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"garbage" * 99] * 2


def test_newer_data_is_not_taken_for_damage(file, tmp_path):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(f"DROP TABLE pin; PRAGMA user_version = {FORMAT + 1}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(StoreError, match="newer memeveil"):
        open_or_recover(tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_the_damaged_copy_goes_with_its_log(store, tmp_path, monkeypatch, how):
    logged = time.time() - 20 * 86400
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: logged)
        store.log.add(Blocked("child", "hash", "", "hate", {}, "a cruel caption", b"", b""))
    store.save_profile("child", STRICT)
    store.database.close()
    store.database.path.write_bytes(store.database.path.read_bytes().replace(b'"topics"', b"{topics}"))
    log = open_or_recover(tmp_path)[0].log

    def files_with_the_caption():
        return [path for path in tmp_path.rglob(FILE_NAME) if b"a cruel caption" in path.read_bytes()]

    log.expire(logged + 29 * 86400)
    assert len(files_with_the_caption()) == 2
    log.erase() if how == "erased" else log.expire(logged + 30 * 86400 + 1)
    assert files_with_the_caption() == []
