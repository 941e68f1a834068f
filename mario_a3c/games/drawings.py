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
_MOST_UNPACKED = MOST_STAGES * (MOST_ROWS + 2) * MOST_COLUMNS


class Drawing(NamedTuple):
    name: str
    text: str


_known: dict[str, tuple[Drawing, ...]] = {}


def id_of(drawings: Iterable[Drawing]) -> str:
    """Return one id for these stages, which this process then knows."""
    stages = tuple(sorted(drawings))
    digest = hashlib.sha256(json.dumps(stages).encode()).hexdigest()[:_DIGEST_LENGTH]
    label = stages[0].name if len(stages) == 1 else f"{len(stages)}-stages"
    _known[f"{label}@{digest}"] = stages
    return f"{label}@{digest}"


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def ids_in(env: str) -> list[str]:
    return [name for name in map(str.strip, env.split(",")) if is_id(name)]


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
    if not (groups := [_known[name] for name in ids_in(env) if name in _known]):
        return ""
    return base64.b64encode(zlib.compress(json.dumps(groups).encode())).decode()


def unpack(packed: str) -> None:
    """Make known what `pack` returned. Each stage is checked when it is first played."""
    if not packed:
        return
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_UNPACKED)
        for group in json.loads(text):
            drawings = [Drawing(*fields) for fields in group]
            if not all(NAME.fullmatch(name) and text.isascii() for name, text in drawings):
                raise ValueError("not a stage")
            id_of(drawings)
    except (zlib.error, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError("its drawn stages cannot be read") from error
