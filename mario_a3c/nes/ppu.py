"""The picture unit's clock. It sleeps until the CPU touches it, then catches up by spans of dots.

Dots are numbered 1 to 341 on each line, and pixel x is drawn on dot x + 1.
"""

from mario_a3c.nes import tiles
from mario_a3c.nes.drawing import draw_band
from mario_a3c.nes.state import HEIGHT, WIDTH, Canvas, Cartridge, Machine, inlined, int64, kernel

DOTS_PER_CYCLE = 3
LINE_DOTS = 341
PRE_RENDER_LINE, VBLANK_LINE, LAST_LINE = -1, 241, 260
# After a line's last pixel, the scroll moves down a line and goes back to the left edge.
LINE_DOWN_DOT, COPY_HORIZONTAL_DOT = 257, 258
# On the pre-render line it goes back to the top, again on each of these dots.
COPY_VERTICAL_START, COPY_VERTICAL_END = 281, 305
SPRITE_ZERO_HIT, IN_VBLANK = 0x40, 0x80


@inlined
def _shows_both(nes: Machine) -> bool:
    # Hardware reloads the scroll when either layer is on; nes-py only when both are.
    return nes.mask & tiles.SHOW_BOTH == tiles.SHOW_BOTH


@inlined
def _dots_to(nes: Machine, line: int, dot: int) -> int:
    """Count dots up to and including this one, taking the pre-render line to be short.

    Whether it is depends on writes yet to come, so the count can be one too low, never too high.
    """
    count = (line - nes.line) * LINE_DOTS + dot - nes.dot + 1
    if count <= 0:
        return count + (LAST_LINE + 2) * LINE_DOTS - (line != PRE_RENDER_LINE)
    return max(1, count - (nes.line == PRE_RENDER_LINE))


@inlined
def cycle_after(nes: Machine, dots: int) -> int:
    """Return the first CPU cycle that sees the effect of so many more dots."""
    return (nes.dots + dots + DOTS_PER_CYCLE - 1) // DOTS_PER_CYCLE


@inlined
def dots_to_vblank(nes: Machine) -> int:
    return _dots_to(nes, VBLANK_LINE, 1)


@kernel
def dots_to_status_change(nes: Machine) -> int:
    """Return a lower bound on the dots before the status register can read differently."""
    dots = min(dots_to_vblank(nes), _dots_to(nes, PRE_RENDER_LINE, 1))
    if nes.status & SPRITE_ZERO_HIT:
        return dots
    top = tiles.sprite_top(nes, 0)
    first_dot = tiles.sprite_byte(nes, 0, tiles.SPRITE_X) + 1
    line = max(top, nes.line + (nes.dot >= first_dot + 8))
    if line >= min(top + tiles.sprite_height(nes), HEIGHT):
        return dots
    if line == nes.line and nes.dot >= first_dot:
        return 1
    return min(dots, _dots_to(nes, line, first_dot))


@kernel
def _detect_sprite_zero(nes: Machine, rom: Cartridge, start: int, end: int) -> None:
    """Set the hit flag if sprite 0 overlaps the background in columns start to end."""
    left = tiles.sprite_byte(nes, 0, tiles.SPRITE_X)
    both_at_edge = tiles.BACKGROUND_AT_EDGE | tiles.SPRITES_AT_EDGE
    edge = 0 if nes.mask & both_at_edge == both_at_edge else 8
    sprite = tiles.opaque_bits(rom, tiles.sprite_pattern(nes, 0, nes.line))
    for x in range(max(start, left, edge), min(end, left + 8)):
        if not sprite >> tiles.sprite_bit(nes, 0, x) & 1:
            continue
        position = ((nes.fine_x + start) & 7) + x - start
        address = tiles.tiles_right(nes.address, position >> 3)
        tile = int64(nes.name_tables[tiles.name_table_index(rom, address)])
        pattern = tiles.background_pattern(nes, tile) | tiles.fine_y(address)
        background = tiles.opaque_bits(rom, pattern)
        if background >> (7 - (position & 7)) & 1:
            nes.status |= SPRITE_ZERO_HIT


@inlined
def _copy_scroll(nes: Machine, bits: int) -> None:
    nes.address = nes.address & ~bits | nes.next_address & bits


@inlined
def _lines_to_sprite_zero(nes: Machine) -> int:
    """Count the lines, from this one, on which sprite 0 cannot set the hit flag."""
    lines = tiles.sprite_top(nes, 0) - nes.line
    if nes.status & SPRITE_ZERO_HIT or not _shows_both(nes) or lines <= -tiles.sprite_height(nes):
        return HEIGHT
    return max(lines, 0)


@inlined
def _band_height(nes: Machine, dots: int) -> int:
    """Count the whole lines, from here, that cross one row of tiles with nothing else to do."""
    if nes.dot != 1 or not 0 <= nes.line < HEIGHT:
        return 0
    keeps_scroll = _shows_both(nes) and not (nes.address ^ nes.next_address) & tiles.HORIZONTAL
    if nes.mask & tiles.SHOW_BACKGROUND and not keeps_scroll:
        return 0
    tile_lines = 8 - tiles.fine_y(nes.address)
    return min(dots // LINE_DOTS, HEIGHT - nes.line, tile_lines, _lines_to_sprite_zero(nes))


@inlined
def _run_band(nes: Machine, rom: Cartridge, canvas: Canvas, lines: int) -> None:
    if nes.line + lines > canvas.first_line:
        draw_band(nes, rom, canvas, 0, WIDTH, lines)
    if nes.mask & tiles.SHOW_BACKGROUND:
        nes.address = tiles.line_down(nes.address + (lines - 1 << tiles.FINE_Y_SHIFT))
    nes.line += lines
    nes.dots += lines * LINE_DOTS


@inlined
def _run_visible(nes: Machine, rom: Cartridge, canvas: Canvas, first: int, stop: int) -> None:
    start, end = first - 1, min(stop - 1, WIDTH)
    if start < end:
        if _lines_to_sprite_zero(nes) == 0:
            _detect_sprite_zero(nes, rom, start, end)
        if nes.line >= canvas.first_line:
            draw_band(nes, rom, canvas, start, end, 1)
        if nes.mask & tiles.SHOW_BACKGROUND:
            passed = (((nes.fine_x + start) & 7) + end - start) >> 3
            nes.address = tiles.tiles_right(nes.address, passed)
    if first <= LINE_DOWN_DOT < stop and nes.mask & tiles.SHOW_BACKGROUND:
        nes.address = tiles.line_down(nes.address)
    if first <= COPY_HORIZONTAL_DOT < stop and _shows_both(nes):
        _copy_scroll(nes, tiles.HORIZONTAL)


@inlined
def _run_pre_render(nes: Machine, first: int, stop: int) -> None:
    if first <= 1 < stop:
        nes.status = 0  # the flags last through the blank, until the next picture begins
    if _shows_both(nes):
        if first <= COPY_HORIZONTAL_DOT < stop:
            _copy_scroll(nes, tiles.HORIZONTAL)
        if first < COPY_VERTICAL_END and stop > COPY_VERTICAL_START:
            _copy_scroll(nes, tiles.VERTICAL)


@kernel
def catch_up(nes: Machine, rom: Cartridge, canvas: Canvas, cycle: int) -> None:
    """Run every dot up to the end of this CPU cycle."""
    remaining = cycle * DOTS_PER_CYCLE - nes.dots
    while remaining > 0:
        lines = _band_height(nes, remaining)
        if lines:
            _run_band(nes, rom, canvas, lines)
            remaining -= lines * LINE_DOTS
            continue
        first = nes.dot
        # Odd frames drop the pre-render line's last dot while the picture is on.
        short = nes.line == PRE_RENDER_LINE and nes.odd_frame != 0 and _shows_both(nes)
        line_stop = max(first, LINE_DOTS - short) + 1
        stop = min(first + remaining, line_stop)
        if nes.line == PRE_RENDER_LINE:
            _run_pre_render(nes, first, stop)
        elif nes.line < HEIGHT:
            _run_visible(nes, rom, canvas, first, stop)
        elif nes.line == VBLANK_LINE and first == 1:
            nes.status |= IN_VBLANK
            nes.nmi_pending = nes.control & tiles.NMI_ENABLED
        remaining -= stop - first
        nes.dots += stop - first
        nes.dot = stop
        if stop == line_stop:
            nes.dot = 1
            nes.line += 1
            if nes.line > LAST_LINE:
                nes.line = PRE_RENDER_LINE
                nes.odd_frame ^= 1
