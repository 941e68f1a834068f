"""Draws a band: part of a line, or up to eight whole lines that cross one row of tiles.

Eight pixels are one word. Nothing here changes the machine, so a frame may be left undrawn.
Unsigned indices cannot count from the end, which saves a test for each and lets loops vectorise.
"""

from typing import TypeAlias

import numpy as np
from numpy import uint64

from mario_a3c.nes import tiles
from mario_a3c.nes.intrinsics import load_word, reverse_bytes, store_word
from mario_a3c.nes.state import (
    BAND_WIDTH,
    HEIGHT,
    WIDTH,
    Canvas,
    Cartridge,
    Machine,
    inlined,
    int64,
    kernel,
)

_EVERY_BYTE = 0x0101010101010101
_SPRITE_PALETTES, _SPRITES_PER_LINE = 4, 8
_EDGE = 8  # the columns that the mask register can hide
_MARGIN = 8  # a line of the band begins with room for sprites that start left of it

Palette: TypeAlias = tuple[int, int, int, int]
Span: TypeAlias = tuple[int, int, int, int]  # start, end, lines, and where column 0 is in the band


@inlined
def _prepare(nes: Machine, canvas: Canvas) -> None:
    for entry in range(32):
        canvas.colours[entry] = int64(canvas.shades[nes.palette[entry] & 63]) * _EVERY_BYTE
        canvas.opacities[entry] = -1 if entry & 3 else 0
    count = 0
    for sprite in range(64):
        canvas.sprites[count & 63] = sprite
        count += tiles.sprite_top(nes, sprite) < HEIGHT
    canvas.sprite_count, canvas.prepared = count, 1


@inlined
def _palette(colours: np.ndarray, number: int) -> Palette:
    entry = 4 * (number & 7)
    return colours[0], colours[entry + 1], colours[entry + 2], colours[entry + 3]


@inlined
def _planes(rom: Cartridge, pattern: int) -> tuple[int, int]:
    return rom.wide_patterns[uint64(pattern)], rom.wide_patterns[uint64(pattern + tiles.HIGH_PLANE)]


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
def _draw_tile(
    rom: Cartridge, band: np.ndarray, place: int, pattern: int, palette: Palette, lines: int
) -> None:
    for line in range(lines):
        low, high = _planes(rom, pattern + line)
        store_word(band, place + line * BAND_WIDTH, _colour(palette, low, high))


@inlined
def _draw_tiles(
    nes: Machine, rom: Cartridge, band: np.ndarray, colours: np.ndarray, count: int, lines: int
) -> None:
    start, patterns = nes.address, tiles.background_pattern(nes, 0)
    row, fine_y, first_column = start & tiles.ROW, tiles.fine_y(start), start & tiles.COLUMN
    # A byte of attributes holds the palettes of four squares of 2 by 2 tiles.
    attributes, half = tiles.ATTRIBUTE_TABLE | row >> 4 & 0x38, row >> 4 & 4
    blank, passed = -1, 0
    for side in range(2):
        table = tiles.name_table_index(rom, (start ^ side * tiles.TABLE_X) & ~0x3FF)
        for column in range(first_column, min(first_column + count - passed, 32)):
            number = int64(nes.name_tables[uint64(table + row + column)])
            # Most of a row is runs of one blank tile, and these are passed by their number alone.
            if number == blank:
                continue
            pattern = patterns | number << 4
            if not load_word(rom.patterns, pattern) | load_word(rom.patterns, pattern + 8):
                blank = number
                continue
            squares = int64(nes.name_tables[uint64(table + attributes + (column >> 2))])
            palette = _palette(colours, squares >> (half | column & 2) & 3)
            place = _MARGIN + 8 * (passed + column - first_column)
            if lines == 8:  # as a constant, it unrolls the loop
                _draw_tile(rom, band, place, pattern, palette, 8)
            else:
                _draw_tile(rom, band, place, pattern + fine_y, palette, lines)
        passed, first_column = 32 - first_column, 0


@kernel
def _draw_background(
    nes: Machine, rom: Cartridge, band: np.ndarray, colours: np.ndarray, span: Span
) -> None:
    start, end, lines, origin = span
    _fill(band, lines, colours[0])
    if nes.mask & tiles.SHOW_BACKGROUND:
        _draw_tiles(nes, rom, band, colours, (origin - _MARGIN + end + 7) >> 3, lines)
    if not nes.mask & tiles.BACKGROUND_AT_EDGE:
        for line in range(lines):
            for x in range(start, _EDGE):
                band[line * BAND_WIDTH + origin + x] = colours[0]


@inlined
def _draw_sprite_row(
    nes: Machine, rom: Cartridge, canvas: Canvas, sprite: int, line: int, place: int, shown: int
) -> None:
    attributes = tiles.sprite_byte(nes, sprite, tiles.SPRITE_ATTRIBUTES)
    low, high = _planes(rom, tiles.sprite_pattern(nes, sprite, line))
    if attributes & tiles.FLIP_X:
        low, high = reverse_bytes(low), reverse_bytes(high)
    # A sprite behind the background still hides the sprites after it.
    claimed = load_word(canvas.claimed, place)
    shown &= (low | high) & ~claimed
    store_word(canvas.claimed, place, claimed | shown)
    if attributes & tiles.BEHIND_BACKGROUND:
        shown &= ~load_word(canvas.opaque, place)
    colours = _colour(_palette(canvas.colours, _SPRITE_PALETTES + (attributes & 3)), low, high)
    store_word(canvas.band, place, _blend(load_word(canvas.band, place), colours, shown))


@inlined
def _draw_sprites(nes: Machine, rom: Cartridge, canvas: Canvas, span: Span) -> None:
    start, end, lines, origin = span
    first_line, height, knows_opaque = nes.line, tiles.sprite_height(nes), False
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
            _draw_background(nes, rom, canvas.opaque, canvas.opacities, span)
            knows_opaque = True
        left, shown = tiles.sprite_byte(nes, sprite, tiles.SPRITE_X), -1
        if left < _EDGE and not nes.mask & tiles.SPRITES_AT_EDGE:
            shown = ~0xFF << 8 * (_EDGE - 1 - left)
        for line in range(max(top, 0), min(top + height, lines)):
            if counts >> 8 * line & 0xFF < _SPRITES_PER_LINE and start - 8 < left < end:
                place = line * BAND_WIDTH + origin + left
                _draw_sprite_row(nes, rom, canvas, sprite, first_line + line, place, shown)
            counts += 1 << 8 * line


@kernel
def draw_band(
    nes: Machine, rom: Cartridge, canvas: Canvas, start: int, end: int, lines: int
) -> None:
    """Draw columns start to end, from the current line down."""
    if not canvas.prepared:
        _prepare(nes, canvas)
    origin = _MARGIN + ((nes.fine_x + start) & 7) - start
    _draw_background(nes, rom, canvas.band, canvas.colours, (start, end, lines, origin))
    if nes.mask & tiles.SHOW_SPRITES:
        _draw_sprites(nes, rom, canvas, (start, end, lines, origin))
    for line in range(lines):
        source = uint64(line * BAND_WIDTH + origin + start)
        target = uint64((nes.line + line) * WIDTH + start)
        for offset in range(uint64(end - start)):
            canvas.pixels[target + offset] = canvas.band[source + offset]
