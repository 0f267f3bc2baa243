"""The store packages."""

import json
import os
import subprocess
import zipfile

import pytest

from tests.support.daemon import ROOT, memeveil


@pytest.fixture
def package(engine, tmp_path):
    done = memeveil(tmp_path / "home", "extension", "--browser", engine, "--zip", "--out", tmp_path / "store")
    assert done.returncode == 0, done.stderr
    [path] = tmp_path.rglob("*.zip")
    return path


def test_a_package_holds_no_pairing_code_and_explains_each_permission(package):
    with zipfile.ZipFile(package) as archive:
        names, manifest = archive.namelist(), json.loads(archive.read("manifest.json"))
    assert "pairing.json" not in names
    assert set(manifest["icons"].values()) <= set(names)
    assert not {"web_accessible_resources", "externally_connectable"} & set(manifest)
    statement = (ROOT / "docs" / "extension-privacy.md").read_text()
    for permission in manifest["permissions"] + manifest["host_permissions"]:
        assert f"| `{permission}` |" in statement


@pytest.mark.parametrize("engine", ["firefox"])
def test_mozillas_linter_has_nothing_to_say(package, tmp_path):
    with zipfile.ZipFile(package) as archive:
        archive.extractall(tmp_path / "unpacked")
    linter = [ROOT / "node_modules" / ".bin" / "web-ext", "lint", "--output=json", "--no-config-discovery"]
    done = subprocess.run(
        [*linter, "--source-dir", tmp_path / "unpacked"],
        env=os.environ | {"NO_UPDATE_NOTIFIER": "1"},
        capture_output=True,
        text=True,
    )
    report = json.loads(done.stdout)
    assert report["errors"] + report["warnings"] + report["notices"] == []
