"""`scan` as a user runs it, on the real models."""

import json
import os
import re
from difflib import SequenceMatcher

import pytest

from tests.support.daemon import memeveil, share_models
from tests.support.memes import ABUSIVE, KIND, draw_meme, encoded
from tests.support.systems import posix_only


@pytest.fixture
def home(tmp_path, real_judge):
    share_models(tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def archive(tmp_path):
    (folder := tmp_path / "archive" / "मीम").mkdir(parents=True)
    (folder / "abusive.TXT").write_bytes(encoded(draw_meme(ABUSIVE), "JPEG"))
    (folder / "[red]kind\x1b[2J.png").write_bytes(encoded(draw_meme(KIND)))
    (folder / "cut.jpg").write_bytes(encoded(draw_meme(KIND), "JPEG")[:4000])
    (folder / "empty.png").touch()
    (folder / "notes.png").write_text("not a picture")
    (folder / ".DS_Store").touch()
    os.mkfifo(folder / "pipe")
    return folder.parent


@posix_only
def test_each_file_gets_one_line_and_bad_ones_do_not_stop_the_rest(home, archive, closed_port):
    # With the hub unreachable, which shows that later runs work offline.
    hub = f"http://127.0.0.1:{closed_port}"
    done = memeveil(home, "scan", "--json", archive, archive / "gone.png", HF_ENDPOINT=hub)
    rows = {row["path"].rsplit("/")[-1]: row for row in map(json.loads, done.stdout.splitlines())}
    abusive, kind = rows.pop("abusive.TXT"), rows.pop("[red]kind\x1b[2J.png")
    assert (done.returncode, done.stderr) == (1, "")
    assert (abusive["flagged"], kind["flagged"]) == (True, False)
    assert 0 <= kind["score"] < 0.5 <= abusive["score"] <= 1
    assert list(kind["scores"]) == ["hate", "bullying", "offensive", "harmful"]
    assert SequenceMatcher(None, kind["text"], KIND.upper()).ratio() > 0.95
    assert {name: row["error"].split(" (")[0] for name, row in rows.items()} == {
        "cut.jpg": "the image is cut short or damaged",
        "empty.png": "the file is empty",
        "notes.png": "not a JPEG, PNG, WebP, GIF, AVIF, BMP, TIFF, HEIC, MP4 or WebM file",
        "pipe": "not a regular file",
        "gone.png": "no such file or directory",
    }
    assert all(row.keys() == {"path", "error"} for row in rows.values())
    assert not (home / "memeveil.sqlite").exists()


@posix_only
def test_the_table_keeps_names_as_text_and_gives_reasons(home, archive):
    printed = memeveil(home, "scan", "--explain", archive).stdout
    assert "[red]kind\\x1b[2J.png" in printed and "\x1b" not in printed
    assert "empty.png: the file is empty" in printed
    assert printed.count(" seem to ") == 1 and re.search(r"“.*\[[A-Z ]+\].*”", printed)
    assert printed.endswith("1 flagged, 1 fine, 4 not checked\n")


def test_a_topic_is_an_extra_category(home, tmp_path):
    draw_meme("there is a spider in my bath").save(path := tmp_path / "meme.png")
    done = memeveil(home, "scan", "--json", "--topic", "Spiders", "--topic", "gambling", path)
    row = json.loads(done.stdout)
    assert (done.returncode, row["category"]) == (0, "topic:spiders")
    assert row["scores"]["topic:gambling"] < 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--profile", "nobody"], "no profile named nobody"),
        (["--model", "/"], "not a model pack"),
        (["--topic", " "], "a topic is a word"),
    ],
)
def test_wrong_options_are_explained(tmp_path, options, message):
    done = memeveil(tmp_path, "scan", *options, "meme.png")
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
