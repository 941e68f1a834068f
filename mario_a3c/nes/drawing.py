"""Draws a band: part of a line, or up to eight whole lines that cross one row of tiles.

Eight pixels are one 64-bit word, a byte each. Nothing here changes the machine, so a frame may be
left undrawn. Indices are unsigned where it matters: such an index cannot count from the end, which
saves a test and lets a loop vectorise.
"""

from typing import TypeAlias

import numpy as np
from numpy import uint64

from mario_a3c.nes import tiles
from mario_a3c.nes.intrinsics import byte_at, load_word, reverse_bytes, store_word, word_at
from mario_a3c.nes.state import BAND_WIDTH, HEIGHT, WIDTH, Canvas, Machine, inlined, int64, kernel
from mario_a3c.nes.windows import video_place

_EVERY_BYTE = 0x0101010101010101
_ALL_PIXELS = -1  # as a mask
_SPRITES = 64
_SPRITES_PER_LINE = 8
_FIRST_SPRITE_PALETTE = 4
_MARGIN = 8  # a line of the band begins with room for sprites that start left of it
# For each byte of a pattern, a mask with 0xFF for each bit that is set, leftmost pixel first.
_MASKS = (np.unpackbits(np.arange(256, dtype=np.uint8)) * 0xFF).view(np.int64)

Palette: TypeAlias = tuple[int, int, int, int]  # four shades, each eight times over
Span: TypeAlias = tuple[int, int, int, int]  # start, end, lines, and where column 0 is in the band


@inlined
def _prepare(nes: Machine, canvas: Canvas) -> None:
    """Work out the palettes' shades, and list the sprites that are on the picture."""
    for entry in range(len(nes.palette)):
        canvas.colours[entry] = int64(canvas.shades[nes.palette[entry] & 63]) * _EVERY_BYTE
        canvas.opacities[entry] = _ALL_PIXELS if entry & 3 else 0
    count = 0
    for sprite in range(_SPRITES):
        canvas.sprites[count & 63] = sprite
        count += tiles.sprite_top(nes, sprite) < HEIGHT
    canvas.sprite_count = count
    canvas.prepared = 1


@inlined
def _palette(colours: np.ndarray, number: int) -> Palette:
    """Every palette begins with the same colour: the backdrop's."""
    entry = 4 * (number & 7)
    return colours[0], colours[entry + 1], colours[entry + 2], colours[entry + 3]


@inlined
def _planes(row_place: int) -> tuple[int, int]:
    """Return the masks of the low bits and the high bits of a pattern's row."""
    return _MASKS[byte_at(row_place)], _MASKS[byte_at(row_place + tiles.HIGH_PLANE)]


@inlined
def _blend(under: int, over: int, mask: int) -> int:
    return under ^ (under ^ over) & mask


@inlined
def _colour(palette: Palette, low: int, high: int) -> int:
    """Choose among four shades with the planes as masks."""
    return _blend(_blend(palette[0], palette[1], low), _blend(palette[2], palette[3], low), high)


@inlined
def _fill(band: np.ndarray, lines: int, word: int) -> None:
    for index in range(lines * BAND_WIDTH // 8):
        store_word(band, 8 * index, word)


@inlined
def _draw_tile(band: np.ndarray, place: int, row_place: int, palette: Palette, lines: int) -> None:
    for line in range(lines):
        low, high = _planes(row_place + line)
        store_word(band, place + line * BAND_WIDTH, _colour(palette, low, high))


@inlined
def _tile_palette(table: int, row: int, column: int) -> int:
    """A byte of attributes covers 4 by 4 tiles, with two bits for each square of 2 by 2."""
    attributes = byte_at(table + tiles.ATTRIBUTE_TABLE + (row >> 2) * 8 + (column >> 2))
    shift = (row & 2) << 1 | column & 2
    return attributes >> shift & 3


@inlined
def _draw_tiles(
    nes: Machine, band: np.ndarray, colours: np.ndarray, count: int, lines: int
) -> None:
    """Draw so many tiles from the scroll position on. They may run into the next name table."""
    scroll = nes.address
    row = (scroll & tiles.ROW) >> tiles.ROW_SHIFT
    fine_y = tiles.fine_y(scroll)
    first_column = scroll & tiles.COLUMN
    first_pattern = tiles.background_pattern(nes, 0)
    blank_tile = -1
    passed = 0
    for side in range(2):
        corner = (scroll ^ side * tiles.TABLE_X) & (tiles.TABLE_X | tiles.TABLE_Y)
        table = tiles.name_table_place(nes, corner)
        for column in range(first_column, min(first_column + count - passed, tiles.COLUMNS)):
            tile = byte_at(table + row * tiles.COLUMNS + column)
            # Most of a row is runs of one blank tile, and these are passed by their number alone.
            if tile == blank_tile:
                continue
            pattern = video_place(nes, first_pattern + tile * tiles.PATTERN_SIZE)
            if not word_at(pattern) | word_at(pattern + tiles.HIGH_PLANE):
                blank_tile = tile
                continue
            palette = _palette(colours, _tile_palette(table, row, column))
            place = _MARGIN + 8 * (passed + column - first_column)
            if lines == 8:  # as a constant, it unrolls the loop
                _draw_tile(band, place, pattern, palette, 8)
            else:
                _draw_tile(band, place, pattern + fine_y, palette, lines)
        passed = tiles.COLUMNS - first_column
        first_column = 0


@kernel
def _draw_background(nes: Machine, band: np.ndarray, colours: np.ndarray, span: Span) -> None:
    start, end, lines, origin = span
    _fill(band, lines, colours[0])
    if nes.mask & tiles.SHOW_BACKGROUND:
        _draw_tiles(nes, band, colours, (origin - _MARGIN + end + 7) >> 3, lines)
    if not nes.mask & tiles.BACKGROUND_AT_EDGE:
        for line in range(lines):
            for x in range(start, tiles.EDGE):
                band[line * BAND_WIDTH + origin + x] = colours[0]


@inlined
def _draw_sprite_row(
    nes: Machine, canvas: Canvas, sprite: int, line: int, place: int, shown: int
) -> None:
    """Draw one line of a sprite at a place in the band. `shown` masks the pixels that may show."""
    attributes = tiles.sprite_byte(nes, sprite, tiles.SPRITE_ATTRIBUTES)
    low, high = _planes(video_place(nes, tiles.sprite_pattern(nes, sprite, line)))
    if attributes & tiles.FLIP_X:
        low = reverse_bytes(low)
        high = reverse_bytes(high)
    # A sprite behind the background still hides the sprites after it.
    claimed = load_word(canvas.claimed, place)
    shown &= (low | high) & ~claimed
    store_word(canvas.claimed, place, claimed | shown)
    if attributes & tiles.BEHIND_BACKGROUND:
        shown &= ~load_word(canvas.opaque, place)
    palette = _palette(canvas.colours, _FIRST_SPRITE_PALETTE + (attributes & tiles.SPRITE_PALETTE))
    pixels = _blend(load_word(canvas.band, place), _colour(palette, low, high), shown)
    store_word(canvas.band, place, pixels)


@inlined
def _draw_sprites(nes: Machine, canvas: Canvas, span: Span) -> None:
    start, end, lines, origin = span
    first_line = nes.line
    height = tiles.sprite_height(nes)
    knows_opaque = False
    counts = 0  # a byte for each line: how many sprites it has had
    for slot in range(canvas.sprite_count):
        sprite = int64(canvas.sprites[slot & 63])
        top = tiles.sprite_top(nes, sprite) - first_line
        if not -height < top < lines:
            continue
        if counts == 0:
            _fill(canvas.claimed, lines, 0)
        attributes = tiles.sprite_byte(nes, sprite, tiles.SPRITE_ATTRIBUTES)
        if attributes & tiles.BEHIND_BACKGROUND and not knows_opaque:
            _draw_background(nes, canvas.opaque, canvas.opacities, span)
            knows_opaque = True
        left = tiles.sprite_byte(nes, sprite, tiles.SPRITE_X)
        shown = _ALL_PIXELS
        if left < tiles.EDGE and not nes.mask & tiles.SPRITES_AT_EDGE:
            # In two shifts, since one of all 64 bits is undefined.
            shown = _ALL_PIXELS << 8 << 8 * (tiles.EDGE - 1 - left)
        for line in range(max(top, 0), min(top + height, lines)):
            if counts >> 8 * line & 0xFF < _SPRITES_PER_LINE and start - 8 < left < end:
                place = line * BAND_WIDTH + origin + left
                _draw_sprite_row(nes, canvas, sprite, first_line + line, place, shown)
            counts += 1 << 8 * line


@kernel
def draw_band(nes: Machine, canvas: Canvas, start: int, end: int, lines: int) -> None:
    """Draw columns start to end, from the current line down."""
    if not canvas.prepared:
        _prepare(nes, canvas)
    origin = _MARGIN + ((nes.fine_x + start) & 7) - start
    span = (start, end, lines, origin)
    _draw_background(nes, canvas.band, canvas.colours, span)
    if nes.mask & tiles.SHOW_SPRITES:
        _draw_sprites(nes, canvas, span)
    for line in range(lines):
        source = uint64(line * BAND_WIDTH + origin + start)
        target = uint64((nes.line + line) * WIDTH + start)
        for offset in range(uint64(end - start)):
            canvas.pixels[target + offset] = canvas.band[source + offset]
