"""Text on its way to a terminal, where it may be obeyed or pasted into a shell."""

from mario_a3c.terminal.commands import flag, quoted
from mario_a3c.terminal.streams import BrokenPipeGuard
from mario_a3c.terminal.text import printable, printable_lines, warn

__all__ = ["BrokenPipeGuard", "flag", "printable", "printable_lines", "quoted", "warn"]
