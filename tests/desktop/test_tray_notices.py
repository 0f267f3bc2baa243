"""What the tray's menu brings to notice. It needs no screen."""

import subprocess
import sys

from memeveil.service.review import Blocked
from memeveil.store.store import Store
from tests.support.daemon import Daemon, environment_of

PRINT_MENU = """
from memeveil.desktop import tray
print([item.text for item in tray.Tray(tray.DaemonClient.of_this_account())._items()])
"""


def test_it_points_to_the_settings_and_says_no_more(tmp_path):
    store = Store(tmp_path)
    store.save_settings(pack=str(tmp_path / "moved away"))
    for number in range(3):
        store.log.add(Blocked("child", str(number), "a.org", "bullying", {}, "unkind", b"", b""))
    with Daemon(tmp_path, USES_STORED_PACK="1"):
        environment = environment_of(tmp_path) | {"PYSTRAY_BACKEND": "dummy"}
        menu = subprocess.check_output([sys.executable, "-c", PRINT_MENU], env=environment, text=True)
    assert "Your model pack is missing" in menu and "Something to look at" in menu
    assert not [word for word in ("bullying", "unkind", "a.org") if word in menu]
