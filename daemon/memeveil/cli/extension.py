"""`memeveil extension`: writes the extension for one browser."""

import json
import zipfile
from argparse import Namespace
from importlib import metadata
from pathlib import Path

from memeveil.cli.errors import CommandError
from memeveil.cli.pair import code_for_this_account

PACKAGE = Path(__file__).parents[1]
# A wheel holds it inside the package. An editable install runs from the checkout, where it stands at the top.
SOURCE = PACKAGE / "extension" if (PACKAGE / "extension").is_dir() else PACKAGE.parents[1] / "extension"


def main(arguments: Namespace) -> int:
    folder: Path = arguments.out.absolute()
    try:
        if arguments.zip:
            print(f"Wrote {write_zip(arguments.browser, folder)}")
        else:
            _require_ours_or_empty(folder)
            write_folder(arguments.browser, folder, code_for_this_account())
            print(loading_steps(arguments.browser, folder))
    except OSError as error:
        raise CommandError(f"Could not write to {folder}: {error.strerror}. Choose another --out.") from error
    return 0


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


def write_folder(browser: str, folder: Path, code: str) -> None:
    for name, content in files_for(browser).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    pairing = folder / "pairing.json"
    pairing.touch(mode=0o600)
    pairing.write_text(json.dumps({"code": code}))


def write_zip(browser: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"memeveil-{browser}-{metadata.version('memeveil')}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_for(browser).items():
            archive.writestr(name, content)
    return path


def loading_steps(browser: str, folder: Path) -> str:
    if browser == "firefox":
        steps = [
            "Open about:debugging#/runtime/this-firefox in Firefox.",
            f'Click "Load Temporary Add-on" and choose {folder / "manifest.json"}',
        ]
    else:
        steps = [
            "Open chrome://extensions in Chrome, Chromium, Edge or Brave.",
            'Turn on "Developer mode".',
            f'Click "Load unpacked" and choose {folder}',
        ]
    numbered = [f"  {number}. {step}" for number, step in enumerate(steps, start=1)]
    return "\n".join(["To add the extension:", *numbered, "It pairs itself. Keep that folder where it is."])


def _require_ours_or_empty(folder: Path) -> None:
    """Writing over someone's project would replace its manifest.json."""
    if folder.is_dir() and not (folder / "pairing.json").exists():
        clashes = [name for name in files_for("chromium") if (folder / name).exists()]
        if clashes:
            raise CommandError(
                f"{folder} already holds {clashes[-1]}. Choose a new or empty folder for --out."
            )
