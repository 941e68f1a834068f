"""The words of a command that we suggest."""

import shlex
import subprocess
import sys


def flag(setting: str) -> str:
    """From `learning_rate` to `--learning-rate`."""
    return "--" + setting.replace("_", "-")


def quoted(word: str) -> str:
    """Return one argument, quoted by the standard library's rule for this system."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)
