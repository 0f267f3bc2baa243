#!/bin/sh
# Installs, upgrades or removes memeveil on Linux and macOS. It gets uv, which gets Python, which does the rest.
set -eu
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
PATH="$PATH:$tools/bin"

# On a Mac with no developer tools, python3 only opens a dialog.
if ! command -v uv >/dev/null && [ "$(uname)" != Darwin ]; then
  python3 -m pip install --quiet --target "$tools" uv 2>/dev/null || true
fi
if ! command -v uv >/dev/null; then
  curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$tools/bin" sh
fi
if ! command -v uv >/dev/null; then
  echo "Could not get uv. Check the network, then run this again." >&2
  exit 1
fi
UV_PYTHON_INSTALL_DIR="$tools/python" uv run --no-project --python '>=3.11' "$(dirname "$0")/install.py" "$@"
