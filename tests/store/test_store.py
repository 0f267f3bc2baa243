import sqlite3
from contextlib import closing

import pytest

from memeveil.policy.profile import BUILT_IN, Profile
from memeveil.store.database import FILE_NAME, StoreError
from memeveil.store.formats import FORMAT
from memeveil.store.store import Store
from tests.support.systems import posix_only


def test_what_is_saved_opens_again(store, tmp_path):
    profile = Profile(0.25, sites={"x'; DROP TABLE profile; --": 0.0}, topics=("spiders",), paused=True)
    store.save_profile("child", profile)
    store.save_settings(port=23456)
    reopened = Store(tmp_path)
    assert (reopened.profiles(), reopened.setting("port")) == (BUILT_IN | {"child": profile}, 23456)


@posix_only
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
