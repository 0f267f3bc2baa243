"""Finds the files that a manifest names, downloading where needed, and checks them."""

import hashlib
import os
from collections.abc import Callable
from importlib import metadata
from pathlib import Path, PureWindowsPath

from memeveil.models.errors import ModelError
from memeveil.models.manifest import HubFile, PackFile, Source

# Takes the share of a download that has arrived, or None once it is over.
Progress = Callable[[float | None], None]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(source: Source, pack_folder: Path, on_progress: Progress = lambda _share: None) -> Path:
    if (
        not source.file.isprintable()
        or ".." in PureWindowsPath(source.file).parts
        or PureWindowsPath(source.file).anchor
    ):
        raise ModelError(f"The pack names {source.file!r}, which is outside its folder.")
    if isinstance(source, HubFile):
        return _fetch_from_hub(source, on_progress)
    if isinstance(source, PackFile):
        root, advice = pack_folder, "Get a fresh copy of the pack."
    else:
        root, advice = _wheel_folder(source.distribution), "Install memeveil again, or update the pack."
    path = Path(os.path.realpath(root / source.file))
    if not path.is_relative_to(root.resolve()):
        raise ModelError(f"The pack names {source.file}, which is outside {root}.")
    if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises for a name that is too long
        raise ModelError(f"{path} is missing. {advice}")
    if checksum(path) != source.sha256:
        raise ModelError(f"{path} does not match the pack's checksum. {advice}")
    return path


def _wheel_folder(distribution: str) -> Path:
    try:
        return Path(str(metadata.distribution(distribution).locate_file("")))
    except metadata.PackageNotFoundError as error:
        raise ModelError(f"The pack needs the Python package {distribution}. Install it.") from error


def _fetch_from_hub(source: HubFile, on_progress: Progress) -> Path:
    # Slow to import, and the daemon's main process never needs it.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        arrived = 0.0  # A bar that has no terminal keeps no count.
        furthest = 0.0  # A download may have two bars, for arriving and for writing.

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self.arrived += n or 0
            if self.total:
                Reporting.furthest = max(Reporting.furthest, min(1, self.arrived / self.total))
                on_progress(Reporting.furthest)

    try:
        cached = try_to_load_from_cache(source.repo, source.file, revision=source.revision)
        if isinstance(cached, str) and checksum(Path(cached)) == source.sha256:
            return Path(cached)
        path = Path(
            hf_hub_download(
                source.repo,
                source.file,
                revision=source.revision,
                force_download=isinstance(cached, str),
                tqdm_class=Reporting,
            )
        )
    except Exception as error:  # The client lets its HTTP library's errors through, beside its own.
        raise ModelError(
            f"Could not download {source.file} of {source.repo} from huggingface.co "
            f"({type(error).__name__}). The first run needs the internet and about 2 GB of free disk: "
            "check both, then run the same command again. Later runs work offline."
        ) from error
    if checksum(path) != source.sha256:
        raise ModelError(
            f"The download of {source.file} of {source.repo} does not match the pack's checksum. "
            "Run the same command again."
        )
    return path
