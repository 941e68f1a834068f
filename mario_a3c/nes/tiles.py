"""The picture unit's memory layout: control bits, name tables, patterns and scrolling."""

from mario_a3c.nes.state import Cartridge, Machine, inlined, int64

# The control register.
INCREMENT_BY_ROW, SPRITE_PATTERNS, BACKGROUND_PATTERNS = 0x04, 0x08, 0x10
TALL_SPRITES, NMI_ENABLED = 0x20, 0x80
# The mask register.
BACKGROUND_AT_EDGE, SPRITES_AT_EDGE, SHOW_BACKGROUND, SHOW_SPRITES = 0x02, 0x04, 0x08, 0x10
SHOW_BOTH = SHOW_BACKGROUND | SHOW_SPRITES
# The scroll address is 0yyy NnYY YYYX XXXX: fine y, name table, tile row, tile column.
COLUMN, ROW, TABLE_X, TABLE_Y, FINE_Y = 0x001F, 0x03E0, 0x0400, 0x0800, 0x7000
ROW_SHIFT, FINE_Y_SHIFT = 5, 12
HORIZONTAL, VERTICAL = COLUMN | TABLE_X, ROW | TABLE_Y | FINE_Y
# A sprite's four bytes, and the bits of its attributes.
SPRITE_Y, SPRITE_TILE, SPRITE_ATTRIBUTES, SPRITE_X = range(4)
BEHIND_BACKGROUND, FLIP_X, FLIP_Y = 0x20, 0x40, 0x80

LAST_ROW = 29  # of tiles in a name table; its attributes follow
ATTRIBUTE_TABLE = 0x3C0
HIGH_PLANE = 8  # a pattern is eight rows of low bits, then eight of high bits


@inlined
def name_table_index(rom: Cartridge, address: int) -> int:
    return (address >> rom.name_table_bit & 1) << 10 | address & 0x3FF


@inlined
def opaque_bits(rom: Cartridge, pattern: int) -> int:
    """Return a bit for each pixel of a pattern row that is not transparent."""
    return int64(rom.patterns[pattern & 0x1FFF] | rom.patterns[(pattern + HIGH_PLANE) & 0x1FFF])


@inlined
def background_pattern(nes: Machine, tile: int) -> int:
    return (nes.control & BACKGROUND_PATTERNS) << 8 | tile << 4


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
    """Return the address of the pattern row that this sprite shows on a line."""
    tile = sprite_byte(nes, sprite, SPRITE_TILE)
    row = line - sprite_top(nes, sprite)
    if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_Y:
        row ^= sprite_height(nes) - 1
    if nes.control & TALL_SPRITES:
        return (tile & 1) << 12 | (tile & 0xFE | row >> 3) << 4 | row & 7
    return (nes.control & SPRITE_PATTERNS) << 9 | tile << 4 | row


@inlined
def sprite_bit(nes: Machine, sprite: int, x: int) -> int:
    """Return which bit of the sprite's pattern row shows at screen column x."""
    offset = x - sprite_byte(nes, sprite, SPRITE_X)
    return offset if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_X else 7 - offset


@inlined
def fine_y(address: int) -> int:
    """Return which of a tile's eight lines the scroll address is on."""
    return (address & FINE_Y) >> FINE_Y_SHIFT


@inlined
def tiles_right(address: int, count: int) -> int:
    column = (address & COLUMN | (address & TABLE_X) >> 5) + count
    return address & ~HORIZONTAL | column & COLUMN | column << 5 & TABLE_X


@inlined
def line_down(address: int) -> int:
    if address & FINE_Y != FINE_Y:
        return address + (1 << FINE_Y_SHIFT)
    row = (address & ROW) >> ROW_SHIFT
    address &= ~(FINE_Y | ROW)
    if row == LAST_ROW:
        return address ^ TABLE_Y
    return address | (row + 1) << ROW_SHIFT & ROW
