"""CSV files in which text stays text."""

import contextlib
import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mario_a3c.storage.outputs import output_file

_STARTS_A_FORMULA = tuple("=+-@\t\r")


@contextlib.contextmanager
def writing_rows(path: Path, columns: Sequence[str]) -> Iterator[Callable[[dict[str, Any]], Any]]:
    with output_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writerow({name: _as_cell(name) for name in columns})  # a user may name a metric
        yield lambda row: writer.writerow({name: _as_cell(value) for name, value in row.items()})


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run an action called "=..."."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA) else value
