"""Fuzzes each parser for a while: `pip install atheris`, then `python -m tests.support.fuzz`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["memeveil"]):
    from tests.support.parsers import AWKWARD, PARSERS


def fuzz(name, seconds):
    parse, sample = PARSERS[name]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sample").write_bytes(sample)
        words = ("".join(f"\\x{byte:02x}" for byte in word[:60]) for word in AWKWARD)
        Path(folder, "words").write_text("".join(f'"{word}"\n' for word in words))
        options = [f"-max_total_time={seconds}", "-timeout=10", "-seed=1", f"-dict={folder}/words"]
        atheris.Setup([name, folder, *options, f"-artifact_prefix={tempfile.gettempdir()}/{name}-"], parse)
        atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="for each parser")
    parser.add_argument("parser", nargs="?", choices=PARSERS)
    arguments = parser.parse_args()
    if arguments.parser:
        return fuzz(arguments.parser, arguments.seconds)
    failed = False
    for name in PARSERS:  # The fuzzer ends its process.
        command = [sys.executable, "-m", __spec__.name, name, "--seconds", str(arguments.seconds)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        print(
            f"{name}:", done.stdout + done.stderr[-1500:] if done.returncode else done.stderr.splitlines()[-1]
        )
        failed |= done.returncode != 0
    return failed


if __name__ == "__main__":
    sys.exit(main())
