import sqlite3
from contextlib import closing

import pytest

from memeveil.policy.profile import BUILT_IN, Profile
from memeveil.store.credentials import Pairing
from memeveil.store.database import FILE_NAME, FORMAT, MIGRATIONS, StoreError
from memeveil.store.store import Store


def test_what_is_saved_opens_again(store, tmp_path):
    profile = Profile(0.25, sites={"x'; DROP TABLE profile; --": 0.0}, topics=("spiders",), paused=True)
    store.save_profile("child", profile)
    store.save_settings(port=23456)
    reopened = Store(tmp_path)
    assert (reopened.profiles(), reopened.setting("port")) == (BUILT_IN | {"child": profile}, 23456)


def test_format_1_opens_whole(tmp_path):
    settings = (
        '{"false_alarm_rate":0.25,"sites":{"a.org":0.0},"topics":["cats"],"paused":true,"locked":false}'
    )
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as old:
        old.executescript(";".join([*MIGRATIONS[0], "PRAGMA user_version = 1"]))
        old.execute("INSERT INTO setting VALUES ('port', 23456)")
        old.execute("INSERT INTO profile VALUES ('default', ?)", [settings])
        old.execute("INSERT INTO invitation VALUES ('code', x'01', 1e12)")
        old.execute("INSERT INTO pairing VALUES ('browser', x'02', 'Firefox', 'default', 5)")
        old.execute("INSERT INTO correction VALUES (1, 'default', 'hash', 'fine', x'03', x'91c40104', 6)")
        old.commit()
    store = Store(tmp_path)
    assert store.setting("port") == 23456 and store.credentials.invitation("code") == b"\x01"
    assert store.profiles()["adult"] == Profile(0.25, sites={"a.org": 0}, topics=("cats",), paused=True)
    assert store.credentials.pairings() == {"browser": Pairing(b"\x02", "Firefox", "adult", 5)}
    assert [(entry.label, files) for entry, files in store.corrected_images("adult")] == [("fine", [b"\x04"])]


def test_only_its_owner_can_read_it(store):
    assert store.database.path.stat().st_mode & 0o077 == 0


def test_newer_data_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match="newer memeveil"):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"damaged" * 100)
    with pytest.raises(StoreError, match=FILE_NAME):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == b"damaged" * 100
