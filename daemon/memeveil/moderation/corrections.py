"""A profile's corrections as a labelled folder."""

from collections.abc import Iterator

import filetype

from memeveil.store.store import Store


def correction_files(store: Store, profile: str) -> Iterator[tuple[str, bytes]]:
    """Names under `fine/` and `harmful/`. Videos are left out: no one frame has their label."""
    for entry, files in store.corrected_images(profile):
        if len(files) == 1:
            yield f"{entry.label}/{entry.hash[:16]}.{filetype.guess_extension(files[0]) or 'img'}", files[0]
