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
    while error:
        if not isinstance(error, InputError | RunError):
            frames = traceback.extract_tb(error.__traceback__)
            if any(_is_users_file(frame.filename) for frame in frames):
                return "".join(traceback.format_exception(error))
        error = error.__cause__
    return ""


def _is_users_file(path: str) -> bool:
    ours = os.path.dirname(__file__) + os.sep
    standard_library = os.path.dirname(os.__file__) + os.sep
    installed = (*site.getsitepackages(), site.getusersitepackages())
    is_compiled = not os.path.isabs(path)  # an extension module reports relative paths
    return not is_compiled and not path.startswith((ours, standard_library, *installed))


def nearest_hint(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return ' (did you mean ...?)' for a near miss, or nothing."""
    matches = difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
