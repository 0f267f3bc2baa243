"""Writes the extension for one browser."""

import json
import zipfile
from importlib import metadata
from pathlib import Path

PAIRING = "pairing.json"
PACKAGE = Path(__file__).parents[1]
# A wheel holds it inside the package. An editable install runs from the checkout, where it stands at the top.
SOURCE = PACKAGE / "extension" if (PACKAGE / "extension").is_dir() else PACKAGE.parents[1] / "extension"


def files_for(browser: str) -> dict[str, bytes]:
    files = {
        path.relative_to(SOURCE).as_posix(): path.read_bytes()
        for path in sorted(SOURCE.rglob("*"))
        if path.is_file() and not path.name.startswith("manifest.") and not path.name.endswith(".d.ts")
    }
    base, overlay = (
        json.loads((SOURCE / name).read_bytes()) for name in ("manifest.json", f"manifest.{browser}.json")
    )
    manifest = base | overlay | {"version": metadata.version("memeveil")}
    return files | {"manifest.json": json.dumps(manifest, indent=2).encode()}


def write_folder(browser: str, folder: Path, code: str | None) -> None:
    """Writes a loadable extension. Current files are left alone, and with no `code` so is its old one."""
    for name, content in files_for(browser).items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    if code:
        pairing = folder / PAIRING
        pairing.touch(mode=0o600)
        pairing.write_text(json.dumps({"code": code}))


def write_zip(browser: str, path: Path, code: str | None = None) -> Path:
    """Writes a store package, or with `code` one that pairs itself."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600 if code else 0o644)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_for(browser).items():
            archive.writestr(name, content)
        if code:
            archive.writestr(PAIRING, json.dumps({"code": code}))
    return path


def package_name(browser: str) -> str:
    return f"memeveil-{browser}-{metadata.version('memeveil')}.zip"
