"""Draws a band: part of a line, or up to eight whole lines that cross one row of tiles.

Eight pixels are one word. Nothing here changes the machine, so a frame may be left undrawn.
"""

from numpy import uint64

from mario_a3c.games.mario.nes import tiles
from mario_a3c.games.mario.nes.intrinsics import load_word, store_word
from mario_a3c.games.mario.nes.state import (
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
_MARGIN = 8  # the band's first word, for sprites that start left of it


@inlined
def _shade(nes: Machine, canvas: Canvas, entry: int) -> int:
    return int64(canvas.shades[nes.palette[entry & 31] & 63]) * _EVERY_BYTE


@inlined
def _shades(nes: Machine, canvas: Canvas, palette: int) -> tuple[int, int, int]:
    entry = 4 * palette
    return (
        _shade(nes, canvas, entry + 1),
        _shade(nes, canvas, entry + 2),
        _shade(nes, canvas, entry + 3),
    )


@inlined
def _blend(under: int, over: int, mask: int) -> int:
    return under ^ (under ^ over) & mask


@inlined
def _colour(shades: tuple[int, int, int], low: int, high: int) -> int:
    """Choose among three shades with the planes as masks. Transparent pixels get any."""
    return _blend(shades[0], _blend(shades[1], shades[2], low), high)


@inlined
def _fill(words: Canvas, lines: int, word: int) -> None:
    for index in range(uint64(lines * BAND_WIDTH // 8)):
        words[index] = word


@inlined
def _draw_tiles(nes: Machine, rom: Cartridge, canvas: Canvas, count: int, lines: int) -> None:
    # Most of a row is runs of one blank tile, and these are passed by their number alone.
    start, blank, backdrop = nes.address, -1, _shade(nes, canvas, 0)
    column = start & tiles.COLUMN
    left_row = tiles.name_table_index(rom, start) - column
    right_row = tiles.name_table_index(rom, start ^ tiles.TABLE_X) - column
    for tile in range(count):
        row = left_row if column + tile <= tiles.COLUMN else right_row
        number = int64(nes.name_tables[(row + ((column + tile) & tiles.COLUMN)) & 0x7FF])
        if number == blank:
            continue
        pattern = tiles.background_pattern(nes, number)
        if load_word(rom.patterns, pattern) | load_word(rom.patterns, pattern + 8) == 0:
            blank = number
            continue
        palette = tiles.background_palette(nes, rom, tiles.tiles_right(start, tile))
        shades = _shades(nes, canvas, palette)
        for line in range(lines):
            low, high = tiles.pattern_planes(rom, pattern + (start >> 12 & 7) + line)
            low, high = tiles.WIDE_BITS[low], tiles.WIDE_BITS[high]
            place = line * BAND_WIDTH + _MARGIN + 8 * tile
            store_word(canvas.band, place, _blend(backdrop, _colour(shades, low, high), low | high))
            store_word(canvas.opaque, place, low | high)


@inlined
def _hide_edge(nes: Machine, canvas: Canvas, start: int, origin: int, lines: int) -> None:
    for line in range(lines):
        for x in range(start, _EDGE):
            canvas.band[line * BAND_WIDTH + origin + x] = _shade(nes, canvas, 0)
            canvas.opaque[line * BAND_WIDTH + origin + x] = 0


@inlined
def _list_sprites(nes: Machine, canvas: Canvas) -> None:
    """Leave out those that are parked below the picture."""
    count = 0
    for sprite in range(64):
        canvas.sprites[count] = sprite
        count += tiles.sprite_top(nes, sprite) < HEIGHT
    canvas.sprite_count, canvas.sprites_listed = count, 1


@inlined
def _draw_sprite_row(
    nes: Machine, rom: Cartridge, canvas: Canvas, sprite: int, line: int, place: int, shown: int
) -> None:
    attributes = tiles.sprite_byte(nes, sprite, tiles.SPRITE_ATTRIBUTES)
    low, high = tiles.sprite_planes(nes, rom, sprite, line)
    if attributes & tiles.FLIP_X:
        low, high = tiles.WIDE_BITS_FLIPPED[low], tiles.WIDE_BITS_FLIPPED[high]
    else:
        low, high = tiles.WIDE_BITS[low], tiles.WIDE_BITS[high]
    # A sprite behind the background still hides the sprites after it.
    claimed = load_word(canvas.claimed, place)
    shown &= (low | high) & ~claimed
    store_word(canvas.claimed, place, claimed | shown)
    if attributes & tiles.BEHIND_BACKGROUND:
        shown &= ~load_word(canvas.opaque, place)
    colours = _colour(_shades(nes, canvas, _SPRITE_PALETTES + (attributes & 3)), low, high)
    store_word(canvas.band, place, _blend(load_word(canvas.band, place), colours, shown))


@inlined
def _draw_sprites(
    nes: Machine, rom: Cartridge, canvas: Canvas, start: int, end: int, origin: int, lines: int
) -> None:
    if not canvas.sprites_listed:
        _list_sprites(nes, canvas)
    counts = 0  # a byte for each line: how many sprites it has had
    for slot in range(uint64(canvas.sprite_count)):
        sprite = int64(canvas.sprites[slot])
        top = tiles.sprite_top(nes, sprite) - nes.line
        if top >= lines or top + tiles.sprite_height(nes) <= 0:
            continue
        if counts == 0:
            _fill(canvas.claimed_words, lines, 0)
        left, shown = tiles.sprite_byte(nes, sprite, tiles.SPRITE_X), -1
        if left < _EDGE and not nes.mask & tiles.SPRITES_AT_EDGE:
            shown = -256 << 8 * (_EDGE - 1 - left)
        for line in range(max(top, 0), min(top + tiles.sprite_height(nes), lines)):
            if counts >> 8 * line & 0xFF < _SPRITES_PER_LINE and start - 8 < left < end:
                place = line * BAND_WIDTH + origin + left
                _draw_sprite_row(nes, rom, canvas, sprite, nes.line + line, place, shown)
            counts += 1 << 8 * line


@kernel
def draw_band(
    nes: Machine, rom: Cartridge, canvas: Canvas, start: int, end: int, lines: int
) -> None:
    """Draw columns start to end, from the current line down. Column x is `band[origin + x]`."""
    shift = ((nes.fine_x + start) & 7) - start
    origin = _MARGIN + shift
    _fill(canvas.band_words, lines, _shade(nes, canvas, 0))
    _fill(canvas.opaque_words, lines, 0)
    if nes.mask & tiles.SHOW_BACKGROUND:
        _draw_tiles(nes, rom, canvas, (end + shift + 7) >> 3, lines)
    if not nes.mask & tiles.BACKGROUND_AT_EDGE:
        _hide_edge(nes, canvas, start, origin, lines)
    if nes.mask & tiles.SHOW_SPRITES:
        _draw_sprites(nes, rom, canvas, start, end, origin, lines)

    for line in range(lines):
        # Unsigned indices cannot count from the end, which lets the compiler copy in blocks.
        source = uint64(line * BAND_WIDTH + origin + start)
        target = uint64((nes.line + line) * WIDTH + start)
        for offset in range(uint64(end - start)):
            canvas.pixels[target + offset] = canvas.band[source + offset]
