"""Finding browsers, and the copy of the extension that each one gets."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

from memeveil.desktop import browsers
from memeveil.desktop.host import DesktopHost
from memeveil.service.errors import Refused
from memeveil.service.household import Household
from tests.support.fast_judge import FAST_PACK, FastJudge


@pytest.fixture
def host(tmp_path, store, monkeypatch):
    monkeypatch.delenv("MEMEVEIL_HOME", raising=False)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    monkeypatch.setattr("memeveil.desktop.host.data_folder", lambda: tmp_path / "data")
    return DesktopHost(Household(store), FAST_PACK, lambda *_: FastJudge(tmp_path))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lists its browsers in the registry")
@pytest.mark.parametrize(
    ("place", "name"),
    [
        ("Applications/Microsoft Edge.app", "edge"),
        ("home/Applications/Google Chrome.app", "chrome"),
        ("snap/bin/firefox", "firefox"),
        ("var/lib/flatpak/app/com.brave.Browser", "brave"),
        ("home/.local/share/flatpak/app/org.chromium.Chromium", "chromium"),
    ],
)
def test_a_browser_is_found_however_it_was_installed(host, tmp_path, monkeypatch, place, name):
    monkeypatch.setattr(browsers, "ROOT", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    (tmp_path / place).mkdir(parents=True)
    assert [each.name for each in host.browser_choices() if each.installed] == [name]


@pytest.mark.parametrize("name", browsers.BROWSERS)
def test_each_copy_is_new_in_plain_sight_and_pairs_itself(host, tmp_path, name):
    for code in ("1-first", "1-second"):
        path = Path(host.steps_to_add(name, code)[-1].copy)
        assert not [part for part in path.relative_to(tmp_path / "home").parts if part.startswith(".")]
        files = zipfile.Path(path) if name == "firefox" else path
        assert json.loads((files / "pairing.json").read_text()) == {"code": code}
        assert ("service_worker" in (files / "manifest.json").read_text()) == (name != "firefox")
    assert len(list(path.parent.iterdir())) == 2


def test_an_upgrade_reaches_copies_in_the_old_place_and_the_new_and_nothing_else(host, tmp_path):
    copies = [Path(host.steps_to_add("edge", "1-code")[-1].copy), tmp_path / "data/extensions/firefox-1"]
    for folder in [*copies, other := copies[0].with_name("Photos")]:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "manifest.json").write_text("old")
    (copies[1] / "pairing.json").write_text("{}")
    host.refresh_extensions()
    edge, firefox, kept = ((folder / "manifest.json").read_text() for folder in [*copies, other])
    assert "service_worker" in edge and "gecko" in firefox and kept == "old"


def test_an_unknown_browser_is_refused(host):
    with pytest.raises(Refused, match="must be one of"):
        host.steps_to_add("../safari", "1-code")
