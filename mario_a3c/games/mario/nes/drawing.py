"""Draws part of a line. Nothing here changes the machine, so a frame may be left undrawn."""

from numpy import uint64

from mario_a3c.games.mario.nes import tiles
from mario_a3c.games.mario.nes.state import (
    HEIGHT,
    SPRITES_PER_LINE,
    WIDTH,
    Canvas,
    Cartridge,
    Machine,
    inlined,
    int64,
    kernel,
)

_EVERY_BYTE = 0x0101010101010101
_SPRITE_PALETTES = 16
_EDGE = 8  # the columns that the mask register can hide
_OPAQUE, _CLAIMED = 0xFF, 1  # in `opaque_pixels`: by the background, by an earlier sprite


@inlined
def _shade(nes: Machine, canvas: Canvas, entry: int) -> int:
    return int64(canvas.shades[nes.palette[entry & 31] & 63])


@inlined
def _fill_tiles(nes: Machine, rom: Cartridge, canvas: Canvas, count: int) -> None:
    """Colour eight pixels at a time, choosing among four shades with the planes as masks."""
    backdrop = _shade(nes, canvas, 0) * _EVERY_BYTE
    for tile in range(len(canvas.tile_words)):
        canvas.tile_words[tile] = backdrop
        canvas.opaque_words[tile] = 0
    if not nes.mask & tiles.SHOW_BACKGROUND:
        return
    # Most of a line is runs of one blank tile, and these are passed by their number alone.
    start, blank = nes.address, -1
    column = start & tiles.COLUMN
    left_row = tiles.name_table_index(rom, start) - column
    right_row = tiles.name_table_index(rom, start ^ tiles.TABLE_X) - column
    for tile in range(count):
        row = left_row if column + tile <= tiles.COLUMN else right_row
        number = int64(nes.name_tables[(row + ((column + tile) & tiles.COLUMN)) & 0x7FF])
        if number == blank:
            continue
        address = tiles.tiles_right(start, tile)
        low, high = tiles.background_planes(nes, rom, address)
        if low | high == 0:
            blank = number
            continue
        low, high = tiles.WIDE_BITS[low], tiles.WIDE_BITS[high]
        entry = 4 * tiles.background_palette(nes, rom, address)
        canvas.tile_words[tile] = (
            backdrop & ~(low | high)
            | _shade(nes, canvas, entry + 1) * _EVERY_BYTE & low & ~high
            | _shade(nes, canvas, entry + 2) * _EVERY_BYTE & high & ~low
            | _shade(nes, canvas, entry + 3) * _EVERY_BYTE & high & low
        )
        canvas.opaque_words[tile] = low | high


@kernel
def _sort_sprites(nes: Machine, canvas: Canvas) -> None:
    """List the first eight sprites on each line."""
    for line in range(HEIGHT):
        canvas.sprite_count[line] = 0
    for sprite in range(64):
        top = tiles.sprite_top(nes, sprite)
        for line in range(top, min(top + tiles.sprite_height(nes), HEIGHT)):
            count = int64(canvas.sprite_count[line])
            if count < SPRITES_PER_LINE:
                canvas.sprites[line, count] = sprite
                canvas.sprite_count[line] = count + 1
    canvas.sprites_sorted = 1


@inlined
def _draw_sprite(
    nes: Machine, rom: Cartridge, canvas: Canvas, sprite: int, start: int, end: int, shift: int
) -> None:
    left = tiles.sprite_byte(nes, sprite, tiles.SPRITE_X)
    attributes = tiles.sprite_byte(nes, sprite, tiles.SPRITE_ATTRIBUTES)
    low, high = tiles.sprite_planes(nes, rom, sprite)
    for x in range(max(start, left), min(end, left + 8)):
        bit = tiles.sprite_bit(nes, sprite, x)
        colour = low >> bit & 1 | (high >> bit & 1) << 1
        under = canvas.opaque_pixels[x + shift]
        if colour and under != _CLAIMED:
            # A sprite behind the background still hides the sprites after it.
            canvas.opaque_pixels[x + shift] = _CLAIMED
            if under != _OPAQUE or not attributes & tiles.BEHIND_BACKGROUND:
                entry = _SPRITE_PALETTES + 4 * (attributes & 3) + colour
                canvas.tile_pixels[x + shift] = _shade(nes, canvas, entry)


@kernel
def draw_span(nes: Machine, rom: Cartridge, canvas: Canvas, start: int, end: int) -> None:
    """Draw columns start to end of the current line. Column x is `tile_pixels[x + shift]`."""
    shift = ((nes.fine_x + start) & 7) - start
    _fill_tiles(nes, rom, canvas, (end + shift + 7) >> 3)
    if not nes.mask & tiles.BACKGROUND_AT_EDGE:
        for x in range(start, min(end, _EDGE)):
            canvas.tile_pixels[x + shift] = _shade(nes, canvas, 0)
            canvas.opaque_pixels[x + shift] = 0

    if nes.mask & tiles.SHOW_SPRITES:
        if not canvas.sprites_sorted:
            _sort_sprites(nes, canvas)
        first = start if nes.mask & tiles.SPRITES_AT_EDGE else max(start, _EDGE)
        for slot in range(int64(canvas.sprite_count[nes.line])):
            _draw_sprite(nes, rom, canvas, int64(canvas.sprites[nes.line, slot]), first, end, shift)

    # Unsigned indices cannot count from the end, which lets the compiler copy in blocks.
    source, target = uint64(start + shift), uint64(nes.line * WIDTH + start)
    for offset in range(uint64(end - start)):
        canvas.pixels[target + offset] = canvas.tile_pixels[source + offset]
