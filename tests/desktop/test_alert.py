import socket

from memeveil.desktop.alert import dialog_commands
from tests.support.daemon import memeveil
from tests.support.systems import linux_only


@linux_only
def test_a_failure_with_no_console_is_shown_and_kept(tmp_path):
    (dialog := tmp_path / "zenity").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/shown\n')
    dialog.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        start = ["run", "--background", "--port", taken.getsockname()[1]]
        assert memeveil(tmp_path, *start, PATH=str(tmp_path)).returncode == 2
        assert not (tmp_path / "shown").exists()
        assert memeveil(tmp_path, *start, "--alert", PATH=str(tmp_path)).returncode == 2
    assert all("is in use" in (tmp_path / name).read_text() for name in ("shown", "last-start.txt"))


def test_a_mac_is_given_the_message_as_data():
    [command] = dialog_commands(message := 'end" & do shell script "x', "darwin")
    assert [word for word in command if message in word] == [message] == command[-1:]
