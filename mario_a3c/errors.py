"""The errors that the command line turns into one line and an exit status."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The user asked for something that cannot be done. The message names the cause."""


class RunError(RuntimeError):
    """Something failed while running."""


def nearest_hint(word: str, known: Iterable[str]) -> str:
    """Return ' (did you mean ...?)' for a near miss, or nothing."""
    matches = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
