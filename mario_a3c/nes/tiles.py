"""How the picture unit reads its registers and memory: sprites, patterns and scrolling."""

from mario_a3c.nes.intrinsics import byte_at
from mario_a3c.nes.memory_map import NAME_TABLES_START
from mario_a3c.nes.state import HEIGHT, Machine, inlined, int64
from mario_a3c.nes.windows import video_place

# The bits of the control register.
START_TABLE = 0x03  # the name table to scroll from
INCREMENT_BY_ROW = 0x04
SPRITE_PATTERNS = 0x08  # each of these two chooses the patterns at $1000, not those at $0000
BACKGROUND_PATTERNS = 0x10
TALL_SPRITES = 0x20
NMI_ENABLED = 0x80

# The bits of the mask register. The edge is the picture's first eight columns.
BACKGROUND_AT_EDGE = 0x02
SPRITES_AT_EDGE = 0x04
SHOW_BACKGROUND = 0x08
SHOW_SPRITES = 0x10
SHOW_BOTH = SHOW_BACKGROUND | SHOW_SPRITES
EDGE = 8

# The fields of the scroll position, which is also an address in the name tables.
COLUMN = 0x001F
ROW = 0x03E0
TABLE_X = 0x0400
TABLE_Y = 0x0800
FINE_Y = 0x7000  # the line within the tile
ROW_SHIFT = 5
TABLE_SHIFT = 10
FINE_Y_SHIFT = 12
HORIZONTAL = COLUMN | TABLE_X
VERTICAL = ROW | TABLE_Y | FINE_Y

# A sprite's four bytes, and the bits of its attributes.
SPRITE_Y, SPRITE_TILE, SPRITE_ATTRIBUTES, SPRITE_X = range(4)
SPRITE_PALETTE = 0x03
BEHIND_BACKGROUND = 0x20
FLIP_X = 0x40
FLIP_Y = 0x80

# A name table is 30 rows of 32 tile numbers, and then the attributes that choose their palettes.
COLUMNS = 32
ATTRIBUTE_TABLE = 0x3C0

# A tile's pattern is eight rows of low bits, then eight rows of high bits.
PATTERN_SIZE = 16
HIGH_PLANE = 8
_UPPER_PATTERNS = 0x1000


@inlined
def name_table_place(nes: Machine, scroll: int) -> int:
    """Return where in memory the number of the tile at a scroll position is."""
    return video_place(nes, NAME_TABLES_START | scroll & (TABLE_Y | TABLE_X | ROW | COLUMN))


@inlined
def opaque_bits(nes: Machine, pattern_row: int) -> int:
    """Return a bit for each pixel of a pattern's row that is not transparent."""
    place = video_place(nes, pattern_row)
    return byte_at(place) | byte_at(place + HIGH_PLANE)


@inlined
def background_pattern(nes: Machine, tile: int) -> int:
    """Return the address of a background tile's pattern."""
    first = _UPPER_PATTERNS if nes.control & BACKGROUND_PATTERNS else 0
    return first + tile * PATTERN_SIZE


@inlined
def sprite_byte(nes: Machine, sprite: int, field: int) -> int:
    return int64(nes.oam[(4 * sprite + field) & 0xFF])


@inlined
def sprite_height(nes: Machine) -> int:
    return 16 if nes.control & TALL_SPRITES else 8


@inlined
def sprite_top(nes: Machine, sprite: int) -> int:
    """Sprites are chosen during the line before, so they show one line below their y."""
    return sprite_byte(nes, sprite, SPRITE_Y) + 1


@inlined
def sprite_pattern(nes: Machine, sprite: int, line: int) -> int:
    """Return the address of the pattern's row that this sprite shows on a line."""
    tile = sprite_byte(nes, sprite, SPRITE_TILE)
    row = line - sprite_top(nes, sprite)
    if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_Y:
        row ^= sprite_height(nes) - 1
    if nes.control & TALL_SPRITES:
        # It is an even tile above the next one, and its number's lowest bit chooses the patterns.
        first = (tile & 1) * _UPPER_PATTERNS
        tile = tile & 0xFE | row >> 3
    else:
        first = _UPPER_PATTERNS if nes.control & SPRITE_PATTERNS else 0
    return first + tile * PATTERN_SIZE + (row & 7)


@inlined
def sprite_bit(nes: Machine, sprite: int, x: int) -> int:
    """Return which bit of the sprite's row shows at screen column x."""
    offset = x - sprite_byte(nes, sprite, SPRITE_X)
    return offset if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_X else 7 - offset


@inlined
def fine_y(scroll: int) -> int:
    """Return which of a tile's eight lines a scroll position is on."""
    return (scroll & FINE_Y) >> FINE_Y_SHIFT


@inlined
def tiles_right(scroll: int, count: int) -> int:
    """Move a scroll position right. Past its last column, it goes on in the table beside it."""
    column = (scroll & COLUMN) + count
    if column & COLUMNS:
        scroll ^= TABLE_X
    return scroll & ~COLUMN | column & COLUMN


@inlined
def lines_down(scroll: int, count: int) -> int:
    """Move a scroll position down by a picture at most. Past its last row is the table below."""
    start = (scroll & ROW) >> ROW_SHIFT << 3 | fine_y(scroll)
    y = start + count
    # From among the attributes, where a game may put it, it wraps to the top of the same table.
    if start < HEIGHT <= y:
        y -= HEIGHT
        scroll ^= TABLE_Y
    return scroll & ~(ROW | FINE_Y) | (y >> 3) << ROW_SHIFT & ROW | (y & 7) << FINE_Y_SHIFT
