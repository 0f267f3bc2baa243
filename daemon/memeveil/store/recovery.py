"""Opens the store for the daemon. A damaged database is set aside, and rebuilt from the backup."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from memeveil.files import move_into_place
from memeveil.store import backup, damaged_copies
from memeveil.store.backup import Backup
from memeveil.store.database import FILE_NAME, Damaged, StoreError
from memeveil.store.formats import FORMAT, MIGRATIONS
from memeveil.store.store import Store

# They are too large for the backup, so their rows are taken from the damaged file where they can be read.
SALVAGED = ("correction", "blocked")


def open_or_recover(folder: Path) -> tuple[Store, str]:
    """Returns the store, and what to tell the user, if anything. No other daemon may be using the folder."""
    try:
        return _checked(folder), ""
    except Damaged as damage:
        copy = Backup.load(folder)
        if copy is None:
            raise StoreError(
                f"{folder / FILE_NAME} is damaged, and there is no whole {backup.FILE_NAME} beside it. "
                "Nothing was changed. Put back a backup of that folder. Or move the folder away to "
                "start afresh, with no PIN and no paired browsers."
            ) from damage
    if copy.format > FORMAT:
        raise StoreError(f"{folder} was written by a newer memeveil. Upgrade memeveil to open it.")
    aside = damaged_copies.new_folder(folder)
    try:
        shutil.copy2(folder / FILE_NAME, aside)
        saved = _rebuild(copy, folder / FILE_NAME, draft := aside / "draft")
    except (OSError, sqlite3.Error) as error:
        shutil.rmtree(aside)
        raise StoreError(
            f"{folder / FILE_NAME} is damaged, and could not be rebuilt: {error}. Make room on its disk."
        ) from error
    for journal in folder.glob(f"{FILE_NAME}-journal"):
        move_into_place(journal, aside / journal.name)
    move_into_place(draft, folder / FILE_NAME)
    store = _checked(folder)
    damaged_copies.backdate(aside, store.database.rows("SELECT min(time) FROM blocked")[0][0] or time.time())
    return store, (
        f"The stored data was damaged, and is set aside in {aside} until its log is erased or expires. "
        "The PIN, profiles and browsers are as they were. "
        f"Corrections saved: {saved['correction']}. Log entries saved: {saved['blocked']}."
    )


def _checked(folder: Path) -> Store:
    store = Store(folder)
    try:
        [(verdict,)] = store.database.rows("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise Damaged(store.database.path, verdict)
        store.profiles(), store.credentials.pairings(), store.credentials.pin()
    except StoreError:
        store.database.close()
        raise
    return store


def _rebuild(copy: Backup, damaged: Path, target: Path) -> dict[str, int]:
    target.touch(mode=0o600)
    with (
        closing(sqlite3.connect(target)) as new,
        closing(sqlite3.connect(f"{damaged.as_uri()}?immutable=1", uri=True)) as old,
    ):
        new.executescript(";".join(statement for step in MIGRATIONS[: copy.format] for statement in step))
        new.execute(f"PRAGMA user_version = {copy.format}")

        def insert(table: str, row: list[object]) -> None:
            new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

        for table in backup.TABLES:
            for row in copy.tables[table]:
                insert(table, row)
        for table in SALVAGED:
            for order in ("ASC", "DESC"):  # From both ends, up to the damage.
                with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                    for row in old.execute(f"SELECT * FROM {table} ORDER BY id {order}"):
                        insert(table, row)
        new.commit()
        return {table: new.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in SALVAGED}
