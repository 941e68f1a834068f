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
from mario_a3c.mario.stages.drawn.starts import HIGHEST_START, footings, safe_start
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
# What goes under each symbol, where a row is added at the bottom.
_CONTINUED_DOWN = dict(zip("X#S%|tT<>[]*BbD", "X#S||tt[][]bbbD", strict=True))

_FURTHEST_START = 7  # columns from the screen's left edge
_MOST_LISTED = 108  # a list has 127 entries, and page skips and the ending take some
_OBJECTS_AT_ONCE = 3
_MOST_DIFFERENT_COLUMNS = 250  # the ROM has room for 256, and the ending needs some
_STEPS_DOWN = (3, 6, 9, ROWS)  # rows below the flag's floor, on the way to the castle

# The game builds the stage ahead of Mario, but not in a frame in which he takes a coin. Once it is
# about 32 frames behind, it breaks. He takes up to three coins in a column, and at full speed the
# game has a little over one frame to spare in each.
_COINS_TAKEN = 3
_SPARE_FRAMES = 1.3
_MOST_FRAMES_BEHIND = 24


class Layout(NamedTuple):
    """A stage in the game's own terms."""

    columns: list[bytes]  # of blocks. The last goes on for ever
    start: tuple[int, int]  # Mario's column and row
    enemies: list[Entry]  # each at the row that it stands on
    objects: list[Entry]  # the game's own pipes and cannons, which bring plants and bullets
    notes: list[str]

    @property
    def flag_column(self) -> int:
        return len(self.columns) - len(_STEPS_DOWN) - 1


def with_safe_start(grid: Grid) -> Grid:
    """Return the grid, with an M added if it has none and the usual start would be unfair.

    The M becomes part of the stage's text, so a stored stage keeps the start that it was stored
    with, and its routes replay, however this choice is made in another release.
    """
    if grid.find(START):
        return grid
    rows, top = _fit_rows(grid, [])
    _, flag = _find_flag(grid, top)
    usual = next(footings(rows, flag), None)
    if usual is None:
        return grid
    start = safe_start(rows, flag, usual)
    return grid if start == usual else grid.with_start(start.row - top, start.column)


def lay_out(grid: Grid) -> Layout:
    """Return what the game is to show for a grid, or say why it cannot."""
    notes: list[str] = []
    rows, top = _fit_rows(grid, notes)
    flag_row, flag = _find_flag(grid, top)
    start_row, start = _find_start(grid, rows, top, flag)
    flag_floor = next((y for y in range(flag_row + 1, GROUND) if rows[y][flag] in SOLID), GROUND)
    left = max(start - _FURTHEST_START, 0)
    if left:
        notes.append("the game cannot scroll back, so what is far behind the start is left out")

    rows = _with_fewer_coins(rows, range(left, flag), notes)
    tiles = [row[left : flag + 1] for row in blocks.blocks_of(rows)]
    rows = [row[left:flag] for row in rows]
    notes += [note for symbol, note in _NEAREST.items() if any(symbol in row for row in rows)]
    if any(len(run) % 2 for row in rows for run in re.findall("[tT]+", row)):
        notes.append("a pipe is two columns wide, so a t with no partner is a stone block")
    objects = _objects(rows, tiles, notes)
    enemies = _enemies(rows, objects, notes)
    return Layout(_columns(tiles, flag_floor), (start - left, start_row), enemies, objects, notes)


def _columns(tiles: list[bytearray], flag_floor: int) -> list[bytes]:
    """Return the blocks by column, with the pole in the last, and then steps down to the castle."""
    *columns, last = (bytes(column) for column in zip(*tiles, strict=True))
    different = len(set(columns))
    if different > _MOST_DIFFERENT_COLUMNS:
        raise InputError(
            f"it has {different} different columns, and {_MOST_DIFFERENT_COLUMNS} is the most"
        )
    columns.append(_with_pole(last, flag_floor))
    for step in _STEPS_DOWN:
        floor = min(flag_floor + step, GROUND)
        columns.append(bytes([blocks.SCENERY] * floor + [blocks.GROUND] * (ROWS - floor)))
    return columns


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
    columns = _transposed(rows)
    behind = 0.0  # frames
    for x in played:
        coins = columns[x].count("o")
        if behind + min(coins, _COINS_TAKEN) - _SPARE_FRAMES > _MOST_FRAMES_BEHIND:
            columns[x] = columns[x].replace("o", SKY, coins - 1)
            coins = 1
        behind = max(behind + min(coins, _COINS_TAKEN) - _SPARE_FRAMES, 0)
    thinned = _transposed(columns)
    if thinned != rows:
        notes.append("the game cannot keep up with a long field of coins, so it is thinned out")
    return thinned


def _transposed(lines: Sequence[str]) -> list[str]:
    return ["".join(symbols) for symbols in zip(*lines, strict=True)]


def _find_flag(grid: Grid, top: int) -> tuple[int, int]:
    """Return its row and column. With no F, it comes after the last column."""
    flags = grid.find(FLAG)
    if not flags:
        return GROUND - 1, grid.width
    for row, column in flags:
        if column != flags[0][1]:
            raise InputError(f"{grid.place(row, column)}: a stage has only one flag, F")
    row, column = flags[-1]
    return max(row + top, 0), column


def _find_start(grid: Grid, rows: Sequence[str], top: int, flag: int) -> tuple[int, int]:
    """Return Mario's row and column. With no M, he stands near the left edge."""
    starts = grid.find(START)
    if not starts:
        for cell in footings(rows, flag):
            return cell
        raise InputError("Mario has nowhere to stand before the flag; draw ground, such as XXXX")
    row, column = starts[-1]
    place = grid.place(row, column)
    if len(starts) > 1:
        raise InputError(f"{place}: a stage has only one start, M")
    if column >= flag:
        raise InputError(f"{place}: the start, M, must be to the left of the flag, F")
    if any(rows[y][column] in SOLID for y in range(max(row + top, 0), HIGHEST_START + 1)):
        raise InputError(f"{place}: Mario cannot start so near the top; move M down")
    return max(row + top, HIGHEST_START), column


def _with_pole(column: bytes, floor: int) -> bytes:
    """Return the flag's column. The pole fills gaps under its floor too, so none can slip past.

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
    spans = zip(columns, columns[ENEMY_SLOTS:], strict=False)  # of each six in a row
    if any(last - first < PAGE for first, last in spans):
        notes.append("the game runs five enemies at a time, so some of a crowd never appear")
    on_first_screen = sum(enemy.column < PAGE for enemy in enemies)
    del enemies[ENEMY_SLOTS:on_first_screen]
    return _thinned(enemies, f"the game has room for {_MOST_LISTED} enemies", notes)


def _objects(rows: Sequence[str], tiles: list[bytearray], notes: list[str]) -> list[Entry]:
    """Return the pipes with plants and the cannons. This also blanks some cells of `tiles`."""
    wanted = []
    for y, row in enumerate(rows[: GROUND + 1]):
        for pair in re.finditer("[tT]{2}", row):
            if "T" in pair[0] and tiles[y][pair.start()] in blocks.PIPE_MOUTH:
                wanted.append(Entry(pair.start(), y, Block.PIPE))
        cannons = (x for x, block in enumerate(tiles[y][: len(row)]) if block == blocks.BARREL)
        wanted += [Entry(x, y, Block.STYLED) for x in cannons]
    if any(entry.code == Block.STYLED and entry.column < PAGE for entry in wanted):
        notes.append(f"the game fires no cannon in a stage's first {PAGE} columns")
    objects = []
    load = Counter[int]()  # objects by column
    for entry in sorted(wanted):
        covered = range(entry.column, entry.column + (2 if entry.code == Block.PIPE else 1))
        if load[entry.column] < _OBJECTS_AT_ONCE:
            objects.append(entry)
            load.update(covered)
        # The game's own pipe is at least two rows tall, and must not show below a shorter one.
        for x in covered:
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
