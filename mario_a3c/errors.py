"""The errors that the command line turns into one line and an exit status."""

import difflib
import os
import site
import traceback
from collections.abc import Iterable


class InputError(ValueError):
    """The user asked for something that cannot be done. The message names the cause."""


class RunError(RuntimeError):
    """Something failed while running."""


class NotFiniteError(RunError):
    """Numbers stay broken, so a new worker would not help."""


def describe_error(error: BaseException) -> str:
    """Return one line. Our own errors speak for themselves; others need their kind named."""
    text = " ".join(str(error).split())
    if isinstance(error, InputError | RunError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def users_traceback(error: BaseException | None) -> str:
    """Return the traceback of the error, or of its cause, if it was raised under a user's file."""
    libraries = (*site.getsitepackages(), site.getusersitepackages())
    others = (
        *libraries,
        *(os.path.dirname(path) + os.sep for path in (__file__, os.__file__)),
    )
    while error:
        if not isinstance(error, InputError | RunError):
            frames = traceback.extract_tb(error.__traceback__)
            paths = (frame.filename for frame in frames)  # compiled code's are relative
            if any(os.path.isabs(path) and not path.startswith(others) for path in paths):
                return "".join(traceback.format_exception(error))
        error = error.__cause__
    return ""


def nearest_hint(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return ' (did you mean ...?)' for a near miss, or nothing."""
    matches = difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
