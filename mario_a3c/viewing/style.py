"""How a film is to look, and how a user's words for that are read."""

import re
import unicodedata
from typing import Any, NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.viewing.canvas import missing_characters

_HEIGHTS = range(240, 1080 + 1, 2)
_SIDES = range(128, 3840 + 1, 2)
_LONGEST_TITLE = 80


class Size(NamedTuple):
    """In pixels. With no width, the film is as wide as its contents."""

    height: int
    width: int | None = None


class Style(NamedTuple):
    """The options of `record` that are about the film, and not about who plays."""

    episodes: int = 1  # of each player
    panel: bool = True
    best_of: int = 0
    speed: float = 1.0
    saliency: str | None = None
    size: Size | None = None
    title: str = ""
    mute: bool = False
    at: float | None = None  # the second that a picture shows; None is the last
    crowd: int = 0


def parse_size(size: Any) -> Size:
    """Read 720, "720p" or "1080x1920"."""
    text = str(size).strip().lower()
    shape = re.fullmatch(r"([0-9]{1,4}) ?x ?([0-9]{1,4})", text)
    if shape and int(shape[1]) in _SIDES and int(shape[2]) in _SIDES:
        return Size(width=int(shape[1]), height=int(shape[2]))
    height = re.fullmatch(r"([0-9]{1,4})p?", text)
    if height and int(height[1]) in _HEIGHTS:
        return Size(int(height[1]))
    raise InputError(
        f"size must be an even height from {_HEIGHTS[0]}p to {_HEIGHTS[-1]}p, such as 720p, or "
        f"WIDTHxHEIGHT with even sides from {_SIDES[0]} to {_SIDES[-1]}, such as 1080x1920; "
        f"not {size!r}"
    )


def parse_title(title: Any) -> str:
    """Return it as one line that our font can draw."""
    text = unicodedata.normalize("NFC", " ".join(str(title).split()))
    if len(text) > _LONGEST_TITLE:
        raise InputError(f"a title has at most {_LONGEST_TITLE} characters, not {len(text):,}")
    missing = missing_characters(text)
    if missing:
        raise InputError(f"the title's font, DejaVu Sans, cannot draw {missing!r}")
    return text
