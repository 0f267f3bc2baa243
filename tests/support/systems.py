"""Marks for tests of what only some systems have."""

import os
import sys

import pytest

HAS_MODES = os.name == "posix"

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's links, pipes, modes or shell")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's mounts, limits or desktop")
