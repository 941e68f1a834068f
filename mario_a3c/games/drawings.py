"""Names for drawn stages that hold no path, such as `hills@3f09c2b1aa`.

A name ends in a digest of the stages, so it means the same in every process that knows it. A
file that holds such a name holds the stages too, and reading the file makes the name known.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from mario_a3c.errors import InputError

SUFFIX = ".txt"
MOST_ROWS = 16
MOST_COLUMNS = 400
MOST_STAGES = 10_000
NAME = re.compile(r"\w[\w.-]*")

_DIGEST_LENGTH = 10
_ID = re.compile(rf"({NAME.pattern})@[0-9a-f]{{{_DIGEST_LENGTH}}}")
_LONGEST_NAME = 100
_LONGEST_TEXT = MOST_ROWS * (MOST_COLUMNS + 1)
# Limits on the JSON of packed stages, in bytes: all of it, and what is outside its strings.
_MOST_UNPACKED = MOST_STAGES * (MOST_ROWS + 2) * MOST_COLUMNS
_MOST_PUNCTUATION = MOST_STAGES * len("[[, ]], ") + len("[]")


class Drawing(NamedTuple):
    """One stage: its name, and its rows of symbols."""

    name: str
    text: str


_known: dict[str, tuple[Drawing, ...]] = {}


def check_count(stages: int) -> None:
    if stages > MOST_STAGES:
        raise InputError(f"that is {stages:,} stages, and {MOST_STAGES:,} is the most")


def id_of(drawings: Iterable[Drawing]) -> str:
    """Return one id for these stages, which this process then knows."""
    stages = tuple(sorted(drawings))
    digest = hashlib.sha256(json.dumps(stages).encode()).hexdigest()[:_DIGEST_LENGTH]
    label = stages[0].name if len(stages) == 1 else f"{len(stages)}-stages"
    drawn_id = f"{label}@{digest}"
    _known[drawn_id] = stages
    return drawn_id


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def ids_in(env: str) -> list[str]:
    """Return each id of drawn stages in a list, once."""
    names = dict.fromkeys(name.strip() for name in env.split(","))
    return [name for name in names if is_id(name)]


def knows(env: str) -> bool:
    return all(name in _known for name in ids_in(env))


def look_up(drawn_id: str) -> tuple[Drawing, ...]:
    if drawn_id not in _known:
        raise InputError(
            f"{drawn_id} is a drawn stage that only a run, agent or route has a copy of; "
            "name its file or folder with --env"
        )
    return _known[drawn_id]


def pack(env: str) -> str:
    """Return the drawn stages that `env` names, for a file or another process; or no text."""
    groups = [_known[name] for name in ids_in(env) if name in _known]
    if not groups:
        return ""
    return base64.b64encode(zlib.compress(json.dumps(groups).encode())).decode()


def unpack(packed: str) -> None:
    """Make known what `pack` returned. A stage's symbols are checked when it is first played."""
    if not packed:
        return
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_UNPACKED)
        _check_size(content)
        groups = [[Drawing(*fields) for fields in group] for group in json.loads(content.decode())]
        if not all(group and all(map(_is_sound, group)) for group in groups):
            raise ValueError("not stages")
    except (zlib.error, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"its drawn stages cannot be read: they are damaged, or more than {MOST_STAGES:,}"
        ) from error
    for group in groups:
        id_of(group)


def _check_size(content: bytes) -> None:
    """Refuse JSON with too many values before it is parsed, which takes far more time and memory.

    A stage is two strings, and neither holds a quote.
    """
    if content.count(b'"') > 4 * MOST_STAGES or b'\\"' in content:
        raise ValueError("too many strings")
    outside_strings = content.split(b'"')[::2]
    if sum(map(len, outside_strings)) > _MOST_PUNCTUATION:
        raise ValueError("too many lists")


def _is_sound(drawing: Drawing) -> bool:
    name, text = drawing
    is_small = len(name) <= _LONGEST_NAME and len(text) <= _LONGEST_TEXT
    return is_small and text.isascii() and NAME.fullmatch(name) is not None
