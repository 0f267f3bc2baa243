from pathlib import Path

import pytest

from memeveil import files


@pytest.mark.parametrize("refusals", [3, 99])
def test_a_rename_waits_for_a_virus_scanner_but_not_for_ever(tmp_path, monkeypatch, refusals):
    rename, left = Path.replace, [PermissionError(13, "Access is denied")] * refusals

    def held(draft, path):
        if left:
            raise left.pop()
        return rename(draft, path)

    (path := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(files.time, "sleep", lambda _seconds: None)
    if refusals > len(files.RENAME_WAITS_SECONDS):
        with pytest.raises(PermissionError):
            files.write_private(path, b"new")
    else:
        files.write_private(path, b"new")
    assert path.read_bytes() == (b"old" if left else b"new")
