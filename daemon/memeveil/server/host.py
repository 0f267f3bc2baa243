"""What the settings page needs of the program around the server."""

from typing import Protocol

from memeveil.service.worker_process import Device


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

    def steps_to_add(self, browser: str, code: str) -> list[str]:
        """Readies an extension that pairs by `code`, and says how to load it."""

    def quit(self) -> None: ...
