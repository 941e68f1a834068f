"""Fits a grid to the game: its rows, its start and ending, and its limits on enemies.

Rows count down from the status bar. Where the game cannot do what is drawn, a note says so.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.mario.stages.drawn import blocks
from mario_a3c.mario.stages.drawn.blocks import ROWS, SOLID
from mario_a3c.mario.stages.drawn.grid import FLAG, SKY, START, Grid
from mario_a3c.mario.stages.generator.codes import GROUND, PAGE, Block, Sprite
from mario_a3c.mario.stages.generator.encoding import Entry

SPINY = 0x12
ENEMY_SLOTS = 5

_ENEMIES = {
    **dict.fromkeys("Eg", Sprite.GOOMBA),
    "k": Sprite.GREEN_KOOPA,
    "r": Sprite.RED_KOOPA,
    **dict.fromkeys("KGR", Sprite.HOPPING_KOOPA),
    **dict.fromkeys("yY", SPINY),
}
_NEAREST = {
    "G": "the game has no winged Goomba, so G is a hopping Koopa",
    "R": "no red Koopa hops in the game, so R is a green one",
    "Y": "the game has no winged Spiny, so Y walks",
    "%": "the game has no platform that Mario can jump up through, so % is solid",
}
_CONTINUED_DOWN = dict(zip("X#S%|tT<>[]*BbD", "X#S||tt[][]bbbD", strict=True))

_HIGHEST_START = 2  # Mario cannot be steered until he has fallen to this row
_USUAL_START, _FURTHEST_START = 2, 7  # columns from the screen's left edge
_MOST_LISTED = 108  # a list has 127 entries, and page skips and the ending take some
_OBJECTS_AT_ONCE = 3
_MOST_DIFFERENT_COLUMNS = 250  # the ROM has room for 256, and the ending needs some
_STEPS_DOWN = (3, 6, 9, ROWS)  # rows below the flag's floor, on the way to the castle
# The game builds no stage in a frame in which Mario takes a coin. About 32 frames behind, it loses
# its place. A column can cost three frames, and at full speed leaves a little over one to spare.
_COINS_TAKEN, _SPARE_FRAMES, _MOST_FRAMES_BEHIND = 3, 1.3, 24


class Layout(NamedTuple):
    columns: list[bytes]  # of blocks. The last goes on for ever
    start: tuple[int, int]  # Mario's column and row
    enemies: list[Entry]  # each at the row that it stands on
    objects: list[Entry]  # the game's own pipes and cannons, which bring plants and bullets
    notes: list[str]

    @property
    def flag_column(self) -> int:
        return len(self.columns) - len(_STEPS_DOWN) - 1


def lay_out(grid: Grid) -> Layout:
    notes: list[str] = []
    rows, top = _fit_rows(grid, notes)
    flag_row, flag = _find_flag(grid, top)
    start_row, start = _find_start(grid, rows, top, flag)
    if left := max(start - _FURTHEST_START, 0):
        notes.append("the game cannot scroll back, so what is far behind the start is left out")
    floor = next((y for y in range(flag_row + 1, GROUND) if rows[y][flag] in SOLID), GROUND)
    rows = _with_fewer_coins(rows, range(left, flag), notes)
    tiles = [row[left : flag + 1] for row in blocks.blocks_of(rows)]
    rows = [row[left:flag] for row in rows]
    notes += [note for symbol, note in _NEAREST.items() if any(symbol in row for row in rows)]
    if any(len(run) % 2 for row in rows for run in re.findall("[tT]+", row)):
        notes.append("a pipe is two columns wide, so a t with no partner is a stone block")
    objects = _objects(rows, tiles, notes)
    enemies = _enemies(rows, objects, notes)
    *columns, last = (bytes(column) for column in zip(*tiles, strict=True))
    if (different := len(set(columns))) > _MOST_DIFFERENT_COLUMNS:
        raise InputError(
            f"it has {different} different columns, and {_MOST_DIFFERENT_COLUMNS} is the most"
        )
    columns.append(_with_pole(last, floor))
    for sky in (min(floor + step, GROUND) for step in _STEPS_DOWN):
        columns.append(bytes([blocks.SCENERY] * sky + [blocks.GROUND] * (ROWS - sky)))
    return Layout(columns, (start - left, start_row), enemies, objects, notes)


def _fit_rows(grid: Grid, notes: list[str]) -> tuple[list[str], int]:
    """Return the game's rows, with a spare column, and which of them is the grid's first."""
    rows = [row + SKY for row in grid.rows]
    sky = SKY * len(rows[0])
    above, bottom = [sky, *rows][-2:]
    # Enemies fall through a floor in the screen's last row, so such a floor gets a row under it.
    if any(low in SOLID and high not in SOLID for high, low in zip(above, bottom, strict=True)):
        rows.append("".join(_CONTINUED_DOWN.get(symbol, SKY) for symbol in bottom))
    top = ROWS - len(rows)
    if any(row.strip(SKY + START + FLAG) for row in rows[:-ROWS]):
        notes.append("the screen shows 12 rows from the lowest floor up, so the top is left out")
    return ([sky] * top + rows)[-ROWS:], top


def _with_fewer_coins(rows: list[str], played: range, notes: list[str]) -> list[str]:
    """Where Mario could outrun the building of the stage, a column keeps only its lowest coin."""
    columns, behind = list(map("".join, zip(*rows, strict=True))), 0.0
    for x in played:
        coins = columns[x].count("o")
        if behind + min(coins, _COINS_TAKEN) - _SPARE_FRAMES > _MOST_FRAMES_BEHIND:
            columns[x], coins = columns[x].replace("o", SKY, coins - 1), 1
        behind = max(behind + min(coins, _COINS_TAKEN) - _SPARE_FRAMES, 0)
    thinned = list(map("".join, zip(*columns, strict=True)))
    if thinned != rows:
        notes.append("the game cannot keep up with a long field of coins, so it is thinned out")
    return thinned


def _lowest_footing(rows: Sequence[str], column: int) -> int | None:
    """Return the lowest row in which Mario can stand."""
    for y in reversed(range(_HIGHEST_START, ROWS - 1)):
        if rows[y][column] not in SOLID and rows[y + 1][column] in SOLID:
            return y
    return None


def _find_flag(grid: Grid, top: int) -> tuple[int, int]:
    """Return its row and column. With no F, it comes after the last column."""
    if not (flags := grid.find(FLAG)):
        return GROUND - 1, grid.width
    for row, column in flags:
        if column != flags[0][1]:
            raise InputError(f"{grid.place(row, column)}: a stage has only one flag, F")
    row, column = flags[-1]
    return max(row + top, 0), column


def _find_start(grid: Grid, rows: Sequence[str], top: int, flag: int) -> tuple[int, int]:
    """Return Mario's row and column. With no M, he stands near the left edge."""
    if not (starts := grid.find(START)):
        for column in (*range(_USUAL_START, -1, -1), *range(_USUAL_START + 1, flag)):
            if column < flag and (row := _lowest_footing(rows, column)):
                return row, column
        raise InputError("Mario has nowhere to stand before the flag; draw ground, such as XXXX")
    row, column = starts[-1]
    place = grid.place(row, column)
    if len(starts) > 1:
        raise InputError(f"{place}: a stage has only one start, M")
    if column >= flag:
        raise InputError(f"{place}: the start, M, must be to the left of the flag, F")
    if any(rows[y][column] in SOLID for y in range(max(row + top, 0), _HIGHEST_START + 1)):
        raise InputError(f"{place}: Mario cannot start so near the top; move M down")
    return max(row + top, _HIGHEST_START), column


def _with_pole(column: bytes, floor: int) -> bytes:
    """The pole also fills each gap under its floor, as the finish is a line at every height.

    Its foot is always a block: if Mario meets it any lower, the game skips his slide.
    """
    pole = [blocks.POLE_BALL] + [blocks.POLE] * (floor - 1)
    pole += [blocks.POLE if block in blocks.OPEN else block for block in column[floor:GROUND]]
    if pole[GROUND - 1] == blocks.POLE:
        pole[GROUND - 1] = blocks.STONE
    return bytes(pole + [blocks.GROUND] * (ROWS - GROUND))


def _enemies(rows: Sequence[str], objects: list[Entry], notes: list[str]) -> list[Entry]:
    enemies = sorted(
        Entry(found.start(), y + 1, _ENEMIES[found[0]])
        for y, row in enumerate(rows)
        for found in re.finditer(f"[{''.join(_ENEMIES)}]", row)
    )
    plants = [entry for entry in objects if entry.code == Block.PIPE]
    columns = sorted(entry.column for entry in enemies + plants)
    sixths = zip(columns, columns[ENEMY_SLOTS:], strict=False)
    if any(sixth - first < PAGE for first, sixth in sixths):
        notes.append("the game runs five enemies at a time, so some of a crowd never appear")
    on_first_screen = sum(enemy.column < PAGE for enemy in enemies)
    del enemies[ENEMY_SLOTS:on_first_screen]
    return _thinned(enemies, f"the game has room for {_MOST_LISTED} enemies", notes)


def _objects(rows: Sequence[str], tiles: list[bytearray], notes: list[str]) -> list[Entry]:
    wanted = []
    for y, row in enumerate(rows[: GROUND + 1]):
        for pair in re.finditer("[tT]{2}", row):
            if "T" in pair[0] and tiles[y][pair.start()] in blocks.PIPE_MOUTH:
                wanted.append(Entry(pair.start(), y, Block.PIPE))
        cannons = (x for x, block in enumerate(tiles[y][: len(row)]) if block == blocks.BARREL)
        wanted += [Entry(x, y, Block.STYLED) for x in cannons]
    if any(entry.code == Block.STYLED and entry.column < PAGE for entry in wanted):
        notes.append(f"the game fires no cannon in a stage's first {PAGE} columns")
    objects, load = [], Counter[int]()
    for entry in sorted(wanted):
        covered = range(entry.column, entry.column + (2 if entry.code == Block.PIPE else 1))
        if load[entry.column] < _OBJECTS_AT_ONCE:
            objects.append(entry)
            load.update(covered)
        for x in covered:  # or the game's own pipe would show, which is at least two rows tall
            if tiles[entry.row + 1][x] == blocks.SCENERY:
                tiles[entry.row + 1][x] = blocks.BLANK
    if len(objects) < len(wanted):
        notes.append("only three plants and cannons work in one column")
    return _thinned(objects, f"the game has room for {_MOST_LISTED} plants and cannons", notes)


def _thinned(entries: list[Entry], limit: str, notes: list[str]) -> list[Entry]:
    if len(entries) <= _MOST_LISTED:
        return entries
    notes.append(f"{limit}, so they are thinned out")
    return [entries[i * len(entries) // _MOST_LISTED] for i in range(_MOST_LISTED)]
