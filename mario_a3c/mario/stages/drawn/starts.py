"""Where Mario starts in a stage that has no M. Rows are the game's, counted from the top."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mario_a3c.mario.stages.drawn.blocks import HIDDEN, ROWS, SOLID
from mario_a3c.mario.stages.drawn.grid import ENEMIES
from mario_a3c.mario.stages.generator.codes import PAGE

HIGHEST_START = 2  # Mario cannot be steered until he has fallen to this row

_USUAL_COLUMN = 2
_RUNNING_JUMP = 5  # rows
_ABOVE_THE_SCREEN = -1  # a row in which nothing stops him


class Cell(NamedTuple):
    row: int
    column: int


def footings(rows: Sequence[str], flag: int) -> Iterator[Cell]:
    """Yield the cells before the flag that Mario can stand in, the most natural start first."""
    columns = [*range(_USUAL_COLUMN, -1, -1), *range(_USUAL_COLUMN + 1, flag)]
    for column in columns:
        for row in reversed(range(HIGHEST_START, ROWS - 1)):
            if column < flag and rows[row][column] not in SOLID and rows[row + 1][column] in SOLID:
                yield Cell(row, column)


def safe_start(rows: Sequence[str], flag: int, usual: Cell) -> Cell:
    """Return the first footing that is clear of enemies, and is no sealed room or deep well.

    It never skips an obstacle in the open, which would make a stage easier than it was drawn.
    """
    clear = []
    unsealed = []
    last_column = usual.column + PAGE
    for cell in footings(rows, flag):
        if cell.column > last_column:
            break
        if _meets_an_enemy(rows, cell):
            continue
        clear.append(cell)
        if not _can_reach(rows, cell, flag, jump=None):
            continue
        if _can_reach(rows, cell, min(usual.column + PAGE, flag), _RUNNING_JUMP):
            return cell
        unsealed.append(cell)
        last_column = max(cell.column, _USUAL_COLUMN)
    return (unsealed or clear or [usual])[0]


def _meets_an_enemy(rows: Sequence[str], cell: Cell) -> bool:
    """Whether one is in the cell or the next, or will drop into either. Enemies walk left."""
    for column in (cell.column, cell.column + 1):
        for row in range(cell.row, -1, -1):
            if rows[row][column] in ENEMIES:
                return True
            if rows[row][column] in SOLID:
                break
    return False


def _can_reach(rows: Sequence[str], start: Cell, goal: int, jump: int | None) -> bool:
    """Whether Mario might get to the goal's column, rising so many rows at a time; None to fly.

    This is generous: he is one cell tall, and can drift any distance while in the air.
    """

    def symbol(row: int, column: int) -> str:
        return rows[row][column] if row > _ABOVE_THE_SCREEN else " "

    most_rise: dict[tuple[int, int], int] = {}  # the most that he has had left in each cell
    stack = [(start.row, start.column, 0)]
    while stack:
        row, column, rise = stack.pop()
        if column >= goal:
            return True
        if column < 0 or not _ABOVE_THE_SCREEN <= row < ROWS - 1 or symbol(row, column) in SOLID:
            continue
        if jump is None:
            rise = 1
        elif symbol(row + 1, column) in SOLID | HIDDEN:
            rise = jump
        if most_rise.get((row, column), -1) >= rise:
            continue
        most_rise[row, column] = rise
        stack += [(row, column - 1, rise), (row + 1, column, 0)]
        if rise:
            stack.append((row - 1, column, rise - 1))
        stack.append((row, column + 1, rise))  # last, so that it is tried first
    return False
