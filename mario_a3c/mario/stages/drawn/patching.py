"""What one console's ROM and RAM need in order to run a layout."""

from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import BLOCK_PIXELS
from mario_a3c.mario.stages.drawn import routine
from mario_a3c.mario.stages.drawn.layout import ENEMY_SLOTS, SPINY, Layout
from mario_a3c.mario.stages.drawn.routine import word
from mario_a3c.mario.stages.generator import codes, encoding
from mario_a3c.mario.stages.generator.codes import PAGE, Block
from mario_a3c.mario.stages.generator.encoding import Area, Entry

# World, stage and area. The screen says 1-1, but the game grows no plants in its first area.
PLACE = 0, 0, 1

# In the ROM: where Mario enters.
_START_X = 0x9116
_START_Y = 0x911E

# In columns.
_CASTLE_AFTER_FLAG = 4
_FIRST_CASTLE = 14  # on the first page, it would have no door
_STOP_AFTER_CASTLE = 14  # the game builds the column that is 24 beyond the screen's left edge

# The game's jump tables, and the routines that are put in them.
_COLUMN_TASKS = (0x92D1, 0x92D9)
_SMALL_OBJECTS = 0x9693
_ENEMY_SETUPS = 0xC288
_TASK_IN_CONTROL = 0xB05F
_PLACE_FLAG = 0x999E
_SET_UP_GOOMBA = 0xC2F7
# In a page's last column, the flag's own code reads as the list's end. So it borrows an unused one.
_FLAG = Block.WATER_EXIT
_JUMPS = {
    **dict.fromkeys(_COLUMN_TASKS, word(routine.ROUTINE_AT)),
    _TASK_IN_CONTROL: word(routine.GUARD_AT),
    _SMALL_OBJECTS + 2 * _FLAG: word(_PLACE_FLAG),
    _ENEMY_SETUPS + 2 * SPINY: word(_SET_UP_GOOMBA),  # or it would call a Lakitu to throw it
}


def patches_for(layout: Layout) -> dict[int, bytes]:
    """Return the bytes, by CPU address, that make the ROM run this layout."""
    patterns = {column: number for number, column in enumerate(dict.fromkeys(layout.columns))}
    columns = bytes(patterns[column] for column in layout.columns)
    rows = (bytes(row).ljust(routine.PATTERNS, b"\0") for row in zip(*patterns, strict=True))
    column, row = layout.start
    return {
        **_JUMPS,
        **routine.CODE,
        routine.COLUMNS_AT: columns.ljust(routine.COLUMNS, columns[-1:]),
        routine.PATTERNS_AT: b"".join(rows),
        **encoding.list_patches(_area(layout), 0, routine.OBJECTS_AT, routine.ENEMIES_AT),
        # The title screen shows the first area, whose data is gone, so it shows this one too.
        encoding.AREA_POINTERS: bytes([codes.Kind.OVERWORLD << 5] * 2),
        _START_X: bytes([column * BLOCK_PIXELS]),
        _START_Y: bytes([(row + 1) * BLOCK_PIXELS]),
    }


def _area(layout: Layout) -> Area:
    flag = layout.flag_column
    castle = max(flag + _CASTLE_AFTER_FLAG, _FIRST_CASTLE)
    stop = castle + _STOP_AFTER_CASTLE  # so that one who jumps over the pole can walk back to it
    if encoding.position(stop, codes.SCROLL_STOP[0]) == encoding.END_OF_OBJECTS:
        stop -= 1
    objects = [*layout.objects, Entry(flag, 0, _FLAG), Entry(stop, *codes.SCROLL_STOP)]
    objects.append(Entry(castle, *codes.SMALL_FORT))
    enemies = [enemy._replace(column=max(enemy.column, PAGE)) for enemy in layout.enemies]
    return Area(
        kind=codes.Kind.OVERWORLD,
        clock=400,
        entrance=codes.Entrance.STANDING,
        backdrop=codes.Backdrop.PLAIN,
        style=codes.Style.CANNONS,
        landscape=codes.Scenery.CLOUDS << 4 | codes.TERRAINS[codes.SKY],
        first_page=0,
        objects=objects,
        sprites=enemies,
    )


def place_first_enemies(layout: Layout, memory: memoryview) -> None:
    """The game makes enemies only beyond the screen. Move those of the first screen onto it."""
    kinds = {enemy.code for enemy in layout.enemies}  # plants and flags have slots too
    made = (
        slot
        for slot in range(ENEMY_SLOTS)
        if memory[ram.OBJECT_IN_USE + slot] and memory[ram.OBJECT_KIND + slot] in kinds
    )
    for slot, enemy in zip(made, layout.enemies, strict=False):
        if enemy.column < PAGE:
            memory[ram.OBJECT_PAGE + slot] = 0
            memory[ram.OBJECT_X + slot] = enemy.column * BLOCK_PIXELS
