from pathlib import Path

from memeveil.models.pack import DEFAULT_PACK, Pack
from memeveil.store.store import Store


def chosen_pack(store: Store) -> Pack:
    """The one that was picked in the settings, or else the default."""
    return Pack.open(Path(store.setting("pack") or DEFAULT_PACK))
