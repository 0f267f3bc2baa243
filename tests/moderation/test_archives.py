import io
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from memeveil.judge import limits
from memeveil.moderation import archives
from memeveil.moderation.archives import Media, media_in
from tests.support.archives import zipped
from tests.support.workbooks import workbook

IMAGE = b"\x89PNG\r\n\x1a\n" + bytes(range(200))
EXPORT = zipped(
    {
        "media/": b"",
        "media/no suffix": IMAGE,
        "media/broken.jpg": b"words",
        "chat.json": b"{}",
        "people.xlsx": workbook([["name"]]),
        ".hidden/a.png": IMAGE,
        "__MACOSX/._a.png": b"",
        "older.zip": zipped({"./b.png": IMAGE}),
    }
)


def contents(data, **options):
    """By name: the bytes, the error's text, or None for what was passed over."""
    return {
        found.name: (found.content if isinstance(found.content, bytes) else str(found.content))
        if isinstance(found, Media)
        else None
        for found in media_in("a.zip", io.BytesIO(data), **options)
    }


def test_media_are_found_by_content_or_name_and_the_rest_is_counted():
    assert contents(EXPORT) == {
        "a.zip/media/no suffix": IMAGE,
        "a.zip/media/broken.jpg": b"words",
        "a.zip/chat.json": None,
        "a.zip/people.xlsx": None,
        "a.zip/.hidden/a.png": None,
        "a.zip/older.zip/./b.png": IMAGE,
    }


def test_past_a_limit_it_is_refused_before_any_member_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    assert "100 times its size" in contents(zipped({"a.png": IMAGE, "b.png": bytes(10**6)}))["a.zip"]
    assert "limit of 3 files" in contents(EXPORT, most_files=3)["a.zip"]
    monkeypatch.setattr(archives, "MOST_DIRECTORY_BYTES", 200)
    assert list(contents(EXPORT)) == ["a.zip"]


def test_the_limits_hold_for_archives_in_one_another(monkeypatch):
    nested = IMAGE
    for _ in range(4):
        nested = zipped({"in": nested})
    assert "3 archives in one another" in contents(nested)["a.zip/in/in/in"]
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    inner = zipped({"a.png": IMAGE + bytes(60_000)})
    first, second = contents(zipped({"1": inner, "2": inner})).values()
    assert first.startswith(IMAGE) and "100 times its size" in second


def test_a_member_that_cannot_be_read_is_an_error_and_the_rest_go_on():
    stored = zipped({"a.png": IMAGE, "b.png": IMAGE}, zipfile.ZIP_STORED)
    first, second = contents(stored.replace(IMAGE, IMAGE[:-1] + b"!", 1)).values()
    assert "damaged" in first and second == IMAGE
    flags = stored.index(b"PK\x01\x02") + 8
    assert contents(stored[:flags] + b"\x01" + stored[flags + 1 :])["a.zip/a.png"] == "it has a password"
    assert "another method" in contents(zipped({"a.png": IMAGE}, zipfile.ZIP_BZIP2))["a.zip/a.png"]
    assert "cut short" in contents(stored[:-30])["a.zip"]


@given(st.lists(st.tuples(st.integers(4, len(EXPORT) - 1), st.integers(0, 255)), min_size=1, max_size=30))
def test_damage_gives_errors_and_never_other_bytes(changes):
    damaged = bytearray(EXPORT)
    for place, value in changes:
        damaged[place] = value
    assert {each for each in contents(bytes(damaged)).values() if isinstance(each, bytes)} <= {
        IMAGE,
        b"words",
    }
