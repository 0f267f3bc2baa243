import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from release.listing import ROOT, write_store_folders
from release.pictures import write_pictures


def main() -> None:
    parser = argparse.ArgumentParser("release", description="Makes all that is uploaded for a release.")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    out = parser.parse_args().out
    # Nothing reaches `out` unless all of it was made.
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "release")
        write_store_folders(draft)
        build = [sys.executable, "-m", "uv", "build", "--quiet", "--no-create-gitignore"]
        subprocess.run([*build, "--out-dir", draft, ROOT], check=True)
        write_pictures(draft / "pictures")
        shutil.copytree(draft, out, dirs_exist_ok=True)
        print(*(out / path.relative_to(draft) for path in sorted(draft.rglob("*.*"))), sep="\n")


main()
