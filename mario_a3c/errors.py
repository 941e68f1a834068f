"""The errors that the command line turns into one line and an exit status."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The user asked for something that cannot be done. The message names the cause."""


class RunError(RuntimeError):
    """Something failed while running."""


def describe_error(error: BaseException) -> str:
    """Return one line. Our own errors speak for themselves; others need their kind named."""
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError | RunError) else f"{type(error).__name__}: {text}"


def nearest_hint(word: str, known: Iterable[str]) -> str:
    """Return ' (did you mean ...?)' for a near miss, or nothing."""
    matches = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
