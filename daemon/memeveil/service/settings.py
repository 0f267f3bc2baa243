"""The stored settings that hold for every profile: the port, the model pack and the device."""

from pathlib import Path

from memeveil.models.pack import DEFAULT_PACK, Pack
from memeveil.service.worker_process import Device
from memeveil.store.store import Store


class Settings:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def port(self) -> int | None:
        """The port that the daemon last listened on, or None before its first start."""
        port: int | None = self._store.setting("port")
        return port

    @property
    def device(self) -> Device:
        return self._store.setting("device") or "auto"

    @property
    def pack_folder(self) -> str:
        """The chosen pack's folder, or an empty string for the default pack."""
        return self._store.setting("pack") or ""

    def chosen_pack(self) -> Pack:
        return Pack.open(Path(self.pack_folder or DEFAULT_PACK))

    def save_port(self, port: int) -> None:
        if port != self.port:
            self._store.save_settings(port=port)

    def save_models(self, pack_folder: str, device: Device) -> None:
        self._store.save_settings(pack=pack_folder, device=device)
