import json
import zipfile

import pytest

from tests.support.daemon import memeveil


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_folder_holds_a_code_and_a_store_package_holds_none(tmp_path, store, browser):
    store.save_settings(port=23456)
    for flags in ([], [], ["--zip"]):
        assert (
            memeveil(
                tmp_path, "extension", "--browser", browser, "--out", tmp_path / "out", *flags
            ).returncode
            == 0
        )
    assert json.loads((tmp_path / "out" / "pairing.json").read_text())["code"].startswith("23456-")
    with zipfile.ZipFile(next((tmp_path / "out").glob("*.zip"))) as package:
        assert "pairing.json" not in package.namelist()
        background = json.loads(package.read("manifest.json"))["background"]
    assert ("service_worker" in background) == (browser == "chromium")


def test_someone_elses_files_are_not_overwritten(tmp_path, store):
    store.save_settings(port=23456)
    (tmp_path / "manifest.json").write_text("mine")
    assert "new or empty folder" in memeveil(tmp_path, "extension", "--out", tmp_path).stderr
    assert (tmp_path / "manifest.json").read_text() == "mine"
