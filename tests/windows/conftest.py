import shutil
from contextlib import closing

import pytest
from huggingface_hub import constants

from tests.browser.rig.screen import Screen
from tests.browser.rig.waiting import SLOW_JUDGE, until
from tests.windows.prefix import TOOLS, Prefix


@pytest.fixture(scope="session")
def screen(tmp_path_factory):
    with closing(Screen(tmp_path_factory.mktemp("screen"))) as screen:
        yield screen


@pytest.fixture(scope="module")
def windows(screen, tmp_path_factory, pytestconfig):
    """A fresh Windows. In the whole run it has no weights either."""
    if not ((TOOLS / "ready").exists() and shutil.which("wine")):
        pytest.skip("it needs Wine and a Python for Windows, which `python3 installer/wine.py` installs")
    folder = tmp_path_factory.mktemp("wine")
    hub_cache = folder / "hub" if pytestconfig.getoption("--whole") else constants.HF_HUB_CACHE
    with closing(Prefix(folder, screen, hub_cache)) as prefix:
        prefix.boot()
        yield prefix
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def installed(windows):
    """What the installer printed. Its daemon is ready."""
    printed = windows.installer()
    until(lambda: windows.status()["state"], "ready", patience=SLOW_JUDGE)
    return printed
