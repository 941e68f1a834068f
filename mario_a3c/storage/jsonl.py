"""Logs with one JSON object a line, each with a `step`."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mario_a3c.storage.atomic import append_whole, replacing

Row = dict[str, Any]


def _line(row: Row) -> str:
    finite = {
        name: value
        for name, value in row.items()
        if not isinstance(value, float) or math.isfinite(value)  # JSON has no NaN
    }
    return json.dumps(finite) + "\n"


def append_rows(path: Path, rows: Iterable[Row]) -> None:
    """Add all of these rows to the log, or none."""
    append_whole(path, "".join(map(_line, rows)).encode())


def read_rows(path: Path) -> Iterator[Row]:
    """Yield a log's rows, but not the half line that a live or killed trainer can leave."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for line in file:
            try:
                row = json.loads(line)
            except ValueError:
                continue
            if isinstance(row, dict) and isinstance(row.get("step"), int):
                yield row


def drop_rows_after(path: Path, step: int) -> None:
    """Cut the log back to this step."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as kept:
        kept.writelines(_line(row) for row in read_rows(path) if row["step"] <= step)
