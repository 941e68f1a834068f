"""CSV files in which text stays text."""

import contextlib
import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mario_a3c.storage.outputs import output_file

_STARTS_A_FORMULA = tuple("=+-@\t\r")


@contextlib.contextmanager
def writing_rows(
    path: Path, columns: Sequence[str], kind: str = ""
) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yield a function that writes a row, given by column name. `kind` is as in `output_file`."""
    with (
        output_file(path, kind=kind) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.DictWriter(file, columns)

        def write_row(row: dict[str, Any]) -> None:
            writer.writerow({name: _as_cell(value) for name, value in row.items()})

        # The header is escaped like any row, because a user may name a metric.
        write_row({name: name for name in columns})
        yield write_row


def _as_cell(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA):
        return f"'{value}"  # or a spreadsheet would run it
    return value
