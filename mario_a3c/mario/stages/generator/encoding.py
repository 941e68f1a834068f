"""Turns areas into the game's bytes, and says where in the ROM they go."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mario_a3c.mario.stages.generator.codes import PAGE, Backdrop, Entrance, Kind, Style

# Each list is read with an 8-bit index. They go over real stages' lists, one area after another.
LIST_SIZE = 256
OBJECTS_AT = 0xA68E
SPRITES_AT = 0x9F01
END_OF_OBJECTS = 0xFD
END_OF_SPRITES = 0xFF

AREA_POINTERS = 0x9CBC
_WORLD_STARTS = (0, 5, 10, 14, 19, 23, 27, 32)
# Tables of addresses: the low bytes, the high bytes, and the first entry for each Kind.
_OBJECT_LISTS = 0x9D2C, 0x9D4E, (0, 3, 25, 28)
_SPRITE_LISTS = 0x9CE4, 0x9D06, (31, 6, 28, 0)
_MIDWAY_PAGES = 0x91BD  # half a byte for each stage

_NEXT_PAGE = 0x80
_OBJECT_PAGE_ROW = 13
_EXIT_ROW = 14
_SPRITE_PAGE_ROW = 15
_CLOCKS = {400: 1, 300: 2}


class Entry(NamedTuple):
    """One object or sprite in an area's list."""

    column: int
    row: int
    code: int


class Area(NamedTuple):
    """One scrolling map: the fields of its header, and its two lists."""

    kind: Kind
    clock: int
    entrance: Entrance
    backdrop: Backdrop
    style: Style
    landscape: int  # the scenery and the terrain at the start
    first_page: int
    objects: list[Entry]
    sprites: list[Entry]


def position(column: int, row: int) -> int:
    """Return an entry's first byte: its column within the page, and its row."""
    return column % PAGE << 4 | row


def patches_for(world: int, stage: int, areas: Sequence[Area]) -> dict[int, bytes]:
    """Return what makes this stage start in the first area. An exit pipe leads to the next."""
    pointers = [area.kind << 5 | number for number, area in enumerate(areas)]
    patches = {
        AREA_POINTERS + _WORLD_STARTS[world] + stage: bytes(pointers[:1]),
        # A second life starts from the beginning: the real stage's midway point may be a pit here.
        _MIDWAY_PAGES + 2 * world + stage // 2: bytes(1),
    }
    for number, area in enumerate(areas):
        way_out = b""
        if number + 1 < len(areas):
            arrival = world << 5 | areas[number + 1].first_page
            way_out = bytes([position(0, _EXIT_ROW), pointers[number + 1], arrival])
        lists = OBJECTS_AT + number * LIST_SIZE, SPRITES_AT + number * LIST_SIZE
        patches |= list_patches(area, number, *lists, way_out)
    return patches


def list_patches(
    area: Area, number: int, objects_at: int, sprites_at: int, way_out: bytes = b""
) -> dict[int, bytes]:
    """Return an area's two lists, and point the game's area `number` of that kind at them."""
    objects = _header(area) + _listed(area.objects, _OBJECT_PAGE_ROW, END_OF_OBJECTS)
    sprites = way_out + _listed(area.sprites, _SPRITE_PAGE_ROW, END_OF_SPRITES)
    patches = {objects_at: objects, sprites_at: sprites}
    for address, table in ((objects_at, _OBJECT_LISTS), (sprites_at, _SPRITE_LISTS)):
        low_bytes, high_bytes, first_of_kind = table
        index = first_of_kind[area.kind] + number
        patches[low_bytes + index] = bytes([address & 0xFF])
        patches[high_bytes + index] = bytes([address >> 8])
    return patches


def _header(area: Area) -> bytes:
    first = _CLOCKS[area.clock] << 6 | area.entrance << 3 | area.backdrop
    return bytes([first, area.style << 6 | area.landscape])


def _listed(entries: Iterable[Entry], page_row: int, end: int) -> bytes:
    """Return two bytes for each entry, from left to right, and then `end`.

    A bit in an entry moves on by one page. To move further takes an extra entry, in `page_row`.
    """
    data = []
    page = 0
    for column, row, code in sorted(entries, key=lambda entry: entry.column):
        pages_on = column // PAGE - page
        page = column // PAGE
        if pages_on > 1:
            data += [position(0, page_row), page]
        data += [position(column, row), code | _NEXT_PAGE if pages_on == 1 else code]
    return bytes([*data, end])
