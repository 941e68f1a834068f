"""The picture unit's memory layout: control bits, name tables, patterns and scrolling."""

import numpy as np

from mario_a3c.games.mario.nes.state import Cartridge, Machine, inlined, int64

# The control register.
INCREMENT_BY_ROW, SPRITE_PATTERNS, BACKGROUND_PATTERNS = 0x04, 0x08, 0x10
TALL_SPRITES, NMI_ENABLED = 0x20, 0x80
# The mask register.
BACKGROUND_AT_EDGE, SPRITES_AT_EDGE, SHOW_BACKGROUND, SHOW_SPRITES = 0x02, 0x04, 0x08, 0x10
SHOW_BOTH = SHOW_BACKGROUND | SHOW_SPRITES
# The scroll address is 0yyy NnYY YYYX XXXX: fine y, name table, tile row, tile column.
COLUMN, ROW, TABLE_X, TABLE_Y, FINE_Y = 0x001F, 0x03E0, 0x0400, 0x0800, 0x7000
HORIZONTAL, VERTICAL = COLUMN | TABLE_X, ROW | TABLE_Y | FINE_Y
# A sprite's four bytes, and the bits of its attributes.
SPRITE_Y, SPRITE_TILE, SPRITE_ATTRIBUTES, SPRITE_X = range(4)
BEHIND_BACKGROUND, FLIP_X, FLIP_Y = 0x20, 0x40, 0x80

_ATTRIBUTE_TABLE = 0x3C0

# Each bit of a pattern byte widened to a whole byte, leftmost pixel first in memory.
WIDE_BITS = (np.unpackbits(np.arange(256, dtype=np.uint8)) * 0xFF).view(np.int64)
WIDE_BITS_FLIPPED = WIDE_BITS.byteswap()


@inlined
def name_table_index(rom: Cartridge, address: int) -> int:
    return (address >> rom.name_table_bit & 1) << 10 | address & 0x3FF


@inlined
def pattern_planes(rom: Cartridge, address: int) -> tuple[int, int]:
    return int64(rom.patterns[address & 0x1FFF]), int64(rom.patterns[(address + 8) & 0x1FFF])


@inlined
def background_pattern(nes: Machine, tile: int) -> int:
    return (nes.control & BACKGROUND_PATTERNS) << 8 | tile << 4


@inlined
def background_planes(nes: Machine, rom: Cartridge, address: int) -> tuple[int, int]:
    tile = int64(nes.name_tables[name_table_index(rom, address)])
    return pattern_planes(rom, background_pattern(nes, tile) | address >> 12 & 7)


@inlined
def background_palette(nes: Machine, rom: Cartridge, address: int) -> int:
    block = (
        address & (TABLE_X | TABLE_Y) | _ATTRIBUTE_TABLE | address >> 4 & 0x38 | address >> 2 & 7
    )
    quarter = address >> 4 & 4 | address & 2
    return int64(nes.name_tables[name_table_index(rom, block)]) >> quarter & 3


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
def sprite_planes(nes: Machine, rom: Cartridge, sprite: int, line: int) -> tuple[int, int]:
    """Return the pattern row that this sprite shows on a line."""
    tile = sprite_byte(nes, sprite, SPRITE_TILE)
    row = line - sprite_top(nes, sprite)
    if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_Y:
        row ^= sprite_height(nes) - 1
    if nes.control & TALL_SPRITES:
        return pattern_planes(rom, (tile & 1) << 12 | (tile & 0xFE | row >> 3) << 4 | row & 7)
    return pattern_planes(rom, (nes.control & SPRITE_PATTERNS) << 9 | tile << 4 | row)


@inlined
def sprite_bit(nes: Machine, sprite: int, x: int) -> int:
    """Return which bit of the sprite's pattern row shows at screen column x."""
    offset = x - sprite_byte(nes, sprite, SPRITE_X)
    return offset if sprite_byte(nes, sprite, SPRITE_ATTRIBUTES) & FLIP_X else 7 - offset


@inlined
def tiles_right(address: int, count: int) -> int:
    column = (address & COLUMN | (address & TABLE_X) >> 5) + count
    return address & ~HORIZONTAL | column & COLUMN | column << 5 & TABLE_X


@inlined
def line_down(address: int) -> int:
    if address & FINE_Y != FINE_Y:
        return address + 0x1000
    row = (address & ROW) >> 5
    address &= ~(FINE_Y | ROW)
    if row == 29:  # the last row of tiles; attributes follow it
        return address ^ TABLE_Y
    return address | (row + 1) << 5 & ROW
