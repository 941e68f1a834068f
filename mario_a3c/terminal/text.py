"""Makes text from a file safe to print: a terminal would obey its control characters."""

import re
import sys

# Control characters, those that make text read in another order than it has, and the surrogates
# that stand for bytes of a file's name that are not UTF-8.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return one line, with each control character written as Python would escape it."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    """The same, keeping the line breaks."""
    return "\n".join(map(printable, text.split("\n")))


def warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)
