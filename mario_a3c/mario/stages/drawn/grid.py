"""A stage's text, in the symbols of the Mario AI Framework and the Video Game Level Corpus."""

import re
from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.games.drawings import MOST_COLUMNS, MOST_ROWS

SKY = "-"
START = "M"
FLAG = "F"
ENEMIES = "EgGkKrRyY"
SYMBOLS = "-MFX#%|SCUL?@Q!12DotT<>[]*Bb" + ENEMIES

# With x, the Corpus and MarioGPT mark a player's path through the air.
_ALSO_SKY = " \N{NO-BREAK SPACE}x"
_TO_SKY = str.maketrans(_ALSO_SKY, SKY * len(_ALSO_SKY))
_UNKNOWN = re.compile(f"[^{re.escape(SYMBOLS)}]")


class Grid(NamedTuple):
    """Rows of equal length, without the empty sky around them."""

    rows: list[str]
    first_line: int  # where the rows begin in the file, counted from 1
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

    def with_start(self, row: int, column: int) -> "Grid":
        """Return the grid with an M in this cell, which may be just above the first row."""
        rows = [SKY * self.width, *self.rows]
        line = rows[row + 1]
        rows[row + 1] = line[:column] + START + line[column + 1 :]
        return parse_grid("\n".join(rows))

    def find(self, symbol: str) -> list[tuple[int, int]]:
        """Return each row and column that has the symbol, in reading order."""
        return [
            (row, found.start())
            for row, line in enumerate(self.rows)
            for found in re.finditer(re.escape(symbol), line)
        ]


def share_of_unknown_symbols(text: str) -> float:
    """Return how much of the text, without its white space, could not be in a stage."""
    visible = "".join(text.split()).translate(_TO_SKY)
    return len(_UNKNOWN.findall(visible)) / max(len(visible), 1)


def parse_grid(text: str) -> Grid:
    """Return the grid that the text draws, or say where it is wrong."""
    lines = [line.rstrip().translate(_TO_SKY).rstrip(SKY) for line in text.split("\n")]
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
