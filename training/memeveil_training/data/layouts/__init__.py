"""Puts one line among harmless ones, in the layouts that cruelty arrives in. It needs no corpus."""

from memeveil_training.data.layouts.held_out import HELD_OUT
from memeveil_training.data.layouts.known import KNOWN, alone
from memeveil_training.data.layouts.lines import cruel_lines, harmless_lines
from memeveil_training.data.layouts.parts import Layout

LAYOUTS = KNOWN | HELD_OUT

__all__ = ["HELD_OUT", "KNOWN", "LAYOUTS", "Layout", "alone", "cruel_lines", "harmless_lines"]
