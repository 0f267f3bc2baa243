"""The tray icon: `python -m memeveil.desktop.tray`, which the daemon starts.

It is a process of its own. So it has the main thread that macOS demands, no toolkit's crash can stop the
filter, and it meets the PIN in the same API as everything else.
"""

import os
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from memeveil.desktop.remote import DaemonClient, NotRunning
from memeveil.desktop.tray_backends import backend_of, choose_backend
from memeveil.desktop.tray_icon import draw_icon
from memeveil.policy.profile import PRESETS
from memeveil.service.errors import Refused

PAUSES = {"For 15 minutes": 15, "For an hour": 60, "For 4 hours": 240}
HEADLINES = {"running": "Filtering", "preparing": "Getting ready", "broken": "Not working: see the settings"}


class Tray:
    def __init__(self, remote: DaemonClient) -> None:
        import pystray  # It fails where there is no display.

        self._remote, self._pystray = remote, pystray
        self._status = remote.get("status")
        self._drawn = self._state
        self._icon = pystray.Icon("memeveil", draw_icon(self._state), self._title, pystray.Menu(self._items))
        self._backend = backend_of(self._icon)

    def run(self) -> None:
        self._icon.run(self._follow_daemon)

    @property
    def _is_paused(self) -> bool:
        return bool(self._status["paused_until"] or self._status["paused_profiles"])

    @property
    def _state(self) -> str:
        state: str = self._status["state"]
        return state if state != "ready" else "paused" if self._is_paused else "running"

    @property
    def _headline(self) -> str:
        if self._state != "paused":
            return HEADLINES[self._state]
        until = self._status["paused_until"]
        return f"Paused until {datetime.fromtimestamp(until):%H:%M}" if until else "Paused"

    @property
    def _title(self) -> str:
        return f"memeveil: {self._headline}"

    def _follow_daemon(self, icon: Any) -> None:
        self._backend.call(self._show)
        with suppress(NotRunning, Refused):
            while True:
                before = self._status
                self._status = self._remote.get(f"status?since={before['stamp']}")
                if self._status | {"stamp": before["stamp"], "progress": before["progress"]} != before:
                    self._backend.call(self._refresh)
        threading.Timer(1, os._exit, [0]).start()  # Stopping waits for ever if the screen has gone too.
        self._backend.call(icon.stop)

    def _show(self) -> None:
        self._icon.visible = True

    def _refresh(self) -> None:
        if self._drawn != (state := self._state):
            self._drawn, self._icon.icon = state, draw_icon(state)
        self._icon.title = self._title
        self._backend.update_menu()

    def _items(self) -> Iterator[Any]:
        item, menu, status = self._pystray.MenuItem, self._pystray.Menu, self._status
        yield item(self._headline, None, enabled=False)
        yield item(f"{status['blocked_today']} blocked today", None, enabled=False)
        if status["unanswered"]:
            yield item(f"Requests to unblock: {status['unanswered']}", self._open_settings)
        if status["pack_problem"]:
            yield item("Your model pack is missing: the default is in use", self._open_settings)
        if status["needs_attention"]:  # It says no more, since anyone may be at the screen.
            yield item("Something to look at in the settings", self._open_settings)
        yield menu.SEPARATOR
        for name, chosen in status["presets"].items():
            choices = [
                item(
                    preset.capitalize(),
                    self._action("preset", name=name, preset=preset),
                    _constant(preset == chosen),
                    radio=True,
                )
                for preset in PRESETS
            ]
            text = f"Strictness: {status['titles'][name]}" if len(status["presets"]) > 1 else "Strictness"
            yield item(self._backend.label(text), menu(*choices))
        if self._is_paused:
            yield item("Resume", self._action("resume"))
        else:
            yield item(
                "Pause",
                menu(*(item(text, self._action("pause", minutes=span)) for text, span in PAUSES.items())),
            )
        yield menu.SEPARATOR
        # Where a tray has no menus, a click runs the default item.
        yield item("Settings", self._open_settings, default=True)
        at_login = status["starts_at_login"]
        yield item("Start at login", self._action("login", on=not at_login), _constant(at_login))
        yield item("Quit", self._action("quit"))

    def _action(self, call: str, /, **body: Any) -> Callable[[], None]:
        def act() -> None:
            with suppress(NotRunning):
                try:
                    self._remote.post(call, **body)
                except Refused:  # A menu has no place to type the PIN, and the page offers every action.
                    self._open_settings()

        return act

    def _open_settings(self) -> None:
        webbrowser.open(self._remote.post("address"))


def _constant(value: bool) -> Callable[[object], bool]:
    return lambda _item: value


if __name__ == "__main__":
    choose_backend()
    Tray(DaemonClient.of_this_account()).run()
