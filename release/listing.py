"""Each store's package, and the texts that its form asks for. They follow the manifest and the docs."""

import json
import re
from pathlib import Path
from string import Template

from memeveil.desktop.extension import files_for, package_name, write_zip

ROOT = Path(__file__).parents[1]
STORES = {"chromium": "the Chrome Web Store and Edge Add-ons", "firefox": "addons.mozilla.org"}
PERMISSION_KEYS = ("permissions", "host_permissions", "optional_permissions", "optional_host_permissions")
# In characters, at the Chrome Web Store.
LONGEST_SUMMARY, LONGEST_REASON = 132, 1000


def write_store_folders(out: Path) -> None:
    # Links to other pages of the docs would lead nowhere.
    privacy = re.sub(r"\[([^]]+)]\([^)]+\)", r"\1", (ROOT / "docs/extension-privacy.md").read_text("utf-8"))
    for browser in STORES:
        text = listing_for(browser, json.loads(files_for(browser)["manifest.json"]), privacy)
        write_zip(browser, out / browser / package_name(browser))
        (out / browser / "listing.md").write_text(text, "utf-8")
    (out / "privacy.md").write_text(privacy, "utf-8")


def listing_for(browser: str, manifest: dict, privacy: str) -> str:
    if len(manifest["description"]) > LONGEST_SUMMARY:
        raise SystemExit(f"The manifest's description is longer than {LONGEST_SUMMARY} characters.")
    permissions = [name for key in PERMISSION_KEYS for name in manifest.get(key, [])]
    return Template((ROOT / "release/listing.md").read_text("utf-8")).substitute(
        store=STORES[browser],
        name=manifest["name"],
        version=manifest["version"],
        summary=manifest["description"],
        reasons="\n\n".join(f"### {name}\n\n{_reason_for(name, privacy)}" for name in permissions),
    )


def _reason_for(permission: str, privacy: str) -> str:
    table = privacy.partition("## Permissions")[2]
    for names, reason in re.findall(r"^\| (.+?) \| (.+) \|$", table, re.MULTILINE):
        if f"`{permission}`" in names and len(reason) <= LONGEST_REASON:
            return reason.replace("`", "")
    raise SystemExit(
        f"docs/extension-privacy.md has no reason of up to {LONGEST_REASON} characters for `{permission}`."
    )
