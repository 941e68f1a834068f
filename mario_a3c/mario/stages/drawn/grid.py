"""A stage's text, in the symbols of the Mario AI Framework and the Video Game Level Corpus."""

import re
from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.games.drawings import MOST_COLUMNS, MOST_ROWS

SKY, START, FLAG = "-", "M", "F"
SYMBOLS = "-MFX#%|SCUL?@Q!12DotT<>[]*BbEgGkKrRyY"


_UNKNOWN = re.compile(f"[^{re.escape(SYMBOLS)}]")
_SPACES = str.maketrans(" \N{NO-BREAK SPACE}", SKY * 2)


class Grid(NamedTuple):
    """Rows of equal length, without the empty sky around them."""

    rows: list[str]
    first_line: int
    first_column: int

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def text(self) -> str:
        """The same for every way of typing the same stage."""
        return "".join(f"{row}\n" for row in self.rows)

    def place(self, row: int, column: int) -> str:
        return f"line {self.first_line + row}, column {self.first_column + column}"

    def find(self, symbol: str) -> list[tuple[int, int]]:
        """Return each row and column that has the symbol, in reading order."""
        return [
            (row, found.start())
            for row, line in enumerate(self.rows)
            for found in re.finditer(re.escape(symbol), line)
        ]


def parse_grid(text: str) -> Grid:
    lines = [line.rstrip().translate(_SPACES).rstrip(SKY) for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        if unknown := _UNKNOWN.search(line):
            what = "a tab" if unknown[0] == "\t" else repr(unknown[0])
            raise InputError(
                f"line {number}, column {unknown.start() + 1}: {what} is not a symbol of a "
                f"stage; they are a space and {SYMBOLS}"
            )
    used = [number for number, line in enumerate(lines) if line]
    if not used:
        raise InputError("it is empty; draw some ground, such as XXXXXXXX")
    lines = lines[used[0] : used[-1] + 1]
    left = min(len(line) - len(line.lstrip(SKY)) for line in lines if line)
    right = max(map(len, lines))
    if len(lines) > MOST_ROWS:
        raise InputError(f"it has {len(lines):,} rows, and {MOST_ROWS} is the most")
    if right - left > MOST_COLUMNS:
        raise InputError(f"it has {right - left:,} columns, and {MOST_COLUMNS} is the most")
    return Grid([line.ljust(right, SKY)[left:] for line in lines], used[0] + 1, left + 1)
