"""What the settings page needs of the program around the server."""

from dataclasses import dataclass
from typing import Protocol

from memeveil.service.worker_process import Device


@dataclass(frozen=True)
class BrowserChoice:
    name: str
    title: str
    installed: bool


@dataclass(frozen=True)
class Step:
    """One thing to do, to add the extension to a browser."""

    text: str
    # An address or a path to paste.
    copy: str | None = None
    # The name of a drawing in the page's step-pictures.js.
    picture: str | None = None


class Host(Protocol):
    device: Device
    # Why the chosen pack is not the one in use, if it is not.
    pack_problem: str
    # What was done about damaged data at this start, if anything.
    notice: str

    async def use_models(self, folder: str | None, device: Device) -> None:
        """Switches to a pack and a device, and stores them. "" is the default pack; None keeps the choice."""

    def starts_at_login(self) -> bool | None:
        """Says whether it starts at login, or None where the system starts it for everyone."""

    def set_start_at_login(self, wanted: bool, *, unlocked: bool) -> None: ...

    def browser_choices(self) -> list[BrowserChoice]: ...

    def steps_to_add(self, name: str, code: str) -> list[Step]:
        """Readies an extension that pairs by `code`, and says how to load it."""

    def quit(self) -> None: ...
