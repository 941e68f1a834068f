"""Text on its way to a terminal, where it may be obeyed or pasted into a shell."""

import errno
import os
import re
import shlex
import sys
from typing import Any, TextIO

# Control characters, and those that make text read in another order than it has.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_READER_IS_GONE = (errno.EPIPE, errno.EIO, errno.EINVAL)  # the last is Windows's


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def quoted(word: str) -> str:
    """Return one argument, as the user's shell needs it."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w./\\:-]+", word):
        return word
    if "PROMPT" in os.environ:  # set by cmd.exe, which expands %NAME% even within quotes
        return '"' + word.replace("%", '"^%"') + '"'
    if re.search("[$`]", word):  # as PowerShell does these
        return "'" + word.replace("'", "''") + "'"
    return f'"{word}"'


class BrokenPipeGuard:
    """A stream that drops its text once the pipe or terminal has closed, so that work goes on."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Any, *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            if error.errno not in _READER_IS_GONE:
                raise
            with open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")
