#!/bin/sh
# Installs, upgrades or removes memeveil on Linux and macOS. It gets uv, which gets Python, which does the rest.
set -eu

# uv and its Python may not start on a Mac that is too old, so this cannot be left to install.py.
export SYSTEM_VERSION_COMPAT=0
if [ "$(uname)" = Darwin ] && version=$(sw_vers -productVersion) && [ "${version%%.*}" -lt 13 ]; then
  echo "memeveil needs macOS 13.4 or later, and this is macOS $version. Update the system first." >&2
  exit 1
fi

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
