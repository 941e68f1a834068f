"""Output that outlasts its reader."""

import errno
import os
from typing import Any, TextIO

_READER_IS_GONE = (errno.EPIPE, errno.EIO, errno.EINVAL)  # the last is Windows's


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
