"""Which files `scan` reads and writes, on the fast judge."""

import json

import pytest

from memeveil.cli import batch, scan
from memeveil.cli.arguments import build_parser
from tests.support.fast_judge import FAST_PACK, FastJudge
from tests.support.memes import captioned


@pytest.fixture
def run_scan(tmp_path, monkeypatch, capsys):
    """Returns the exit code, the rows and stderr."""
    monkeypatch.setenv("MEMEVEIL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("memeveil.service.settings.Settings.chosen_pack", lambda _: FAST_PACK)
    monkeypatch.setattr(batch, "PackLoader", lambda *_: FastJudge(tmp_path))

    def run(*words):
        code = scan.main(build_parser().parse_args(["scan", "--json", *map(str, words)]))
        printed = capsys.readouterr()
        return code, [json.loads(line) for line in printed.out.splitlines()], printed.err

    return run


@pytest.fixture
def archive(tmp_path):
    (folder := tmp_path / "archive").mkdir()
    return folder


def test_oddly_named_images_are_judged_and_other_hidden_files_counted(run_scan, archive):
    for name in ("...lol.jpg", "~$ave.jpg", "._lol.jpg", ".DS_Store", ".secret", "~$labels.xlsx"):
        (archive / name).write_bytes(captioned("cruel"))
    code, rows, complaints = run_scan(archive)
    assert (code, [row["path"] for row in rows]) == (
        0,
        [str(archive / "...lol.jpg"), str(archive / "~$ave.jpg")],
    )
    assert "passed over: 2" in complaints


def test_a_report_is_replaced_only_once_an_image_is_judged(run_scan, archive, tmp_path):
    (report := tmp_path / "keep.html").write_text("yesterday's work")
    for path in (archive / "typo", archive):
        assert "was not written" in run_scan("--report", report, path)[2]
        assert report.read_text() == "yesterday's work"
    (archive / "sub").mkdir()
    (archive / "a.png").write_bytes(b"")
    (archive / "sub" / "b.png").write_bytes(captioned("cruel"))
    run_scan("--report", report, archive)
    for part in ("<td>a.png</td>", "<td>sub/b.png</td>", f"<dd>{archive}</dd>", "<dd>Adult (balanced)</dd>"):
        assert part in report.read_text()
