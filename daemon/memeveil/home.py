"""The folders that hold this account's data and caches."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return chosen_home() or platformdirs.user_data_path("memeveil", appauthor=False)


def cache_folder() -> Path:
    """Returns the folder for what can be made again: built models and training features."""
    home = chosen_home()
    return home / "cache" if home else platformdirs.user_cache_path("memeveil", appauthor=False)


def models_folder() -> Path:
    return cache_folder() / "models"


def extensions_folder() -> Path:
    """Returns where browsers load the extension from. File choosers and snaps shun hidden folders."""
    home = chosen_home()
    return home / "extensions" if home else Path.home() / "memeveil extensions"


def last_start_file() -> Path:
    """Returns the file that says how the last start with no console went."""
    return data_folder() / "last-start.txt"


def chosen_home() -> Path | None:
    home = os.environ.get("MEMEVEIL_HOME")
    return Path(home).expanduser().absolute() if home else None
