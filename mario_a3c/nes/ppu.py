"""The picture unit's clock. It sleeps until the CPU touches it, then catches up by spans of dots.

A picture is the pre-render line, 240 visible lines, and then the vertical blank, in which a game
may change what is shown. A line's dots are numbered 1 to 341, and pixel x is drawn on dot x + 1.
"""

from mario_a3c.nes import mappers, tiles
from mario_a3c.nes.drawing import draw_band
from mario_a3c.nes.intrinsics import byte_at
from mario_a3c.nes.state import HEIGHT, NEVER, WIDTH, Canvas, Cartridge, Machine, inlined, kernel

DOTS_PER_CYCLE = 3
LINE_DOTS = 341
PRE_RENDER_LINE = -1
VBLANK_LINE = 241
LAST_LINE = 260
_PICTURE_DOTS = (LAST_LINE - PRE_RENDER_LINE + 1) * LINE_DOTS

# After a line's last pixel, the scroll moves down a line and goes back to the left edge.
_LINE_DOWN_DOT = 257
_COPY_HORIZONTAL_DOT = 258
# A mapper counts a line when the sprites' patterns are fetched. The hardware fetches them on the
# pre-render line too. nes-py does not, so its interrupts come a line later, and so do these.
_MAPPER_COUNT_DOT = 260
# On the pre-render line the scroll goes back to the top, again on each of these dots.
_COPY_VERTICAL_START = 281
_COPY_VERTICAL_END = 305

# The bits of the status register.
SPRITE_ZERO_HIT = 0x40
IN_VBLANK = 0x80


@inlined
def _is_rendering(nes: Machine) -> bool:
    return nes.mask & tiles.SHOW_BOTH != 0


@inlined
def _shows_both(nes: Machine) -> bool:
    return nes.mask & tiles.SHOW_BOTH == tiles.SHOW_BOTH


@inlined
def _dots_to(nes: Machine, line: int, dot: int) -> int:
    """Count dots up to and including this one, taking the pre-render line to be a dot short.

    Whether it is depends on writes yet to come, so the count can be one too low, never too high.
    """
    count = (line - nes.line) * LINE_DOTS + dot - nes.dot + 1
    if count <= 0:  # it is in the next picture
        return count + _PICTURE_DOTS - (line != PRE_RENDER_LINE)
    return max(1, count - (nes.line == PRE_RENDER_LINE))


@inlined
def cycle_after(nes: Machine, dots: int) -> int:
    """Return the first CPU cycle that sees the effect of so many more dots."""
    return (nes.dots + dots + DOTS_PER_CYCLE - 1) // DOTS_PER_CYCLE


@inlined
def dots_to_vblank(nes: Machine) -> int:
    return _dots_to(nes, VBLANK_LINE, 1)


@kernel
def next_mapper_interrupt(nes: Machine, rom: Cartridge) -> int:
    """Return the cycle on which the mapper interrupts in this picture, if every line is drawn."""
    lines = mappers.lines_to_interrupt(nes, rom)
    if lines == 0:
        return NEVER
    first_counted = nes.line + (nes.dot > _MAPPER_COUNT_DOT)
    if not 0 <= first_counted < HEIGHT:
        first_counted = 0
    line = first_counted + lines - 1
    if line >= HEIGHT:
        return NEVER  # the next blank is an event too, and this is asked again then
    return cycle_after(nes, _dots_to(nes, line, _MAPPER_COUNT_DOT))


@kernel
def dots_to_status_change(nes: Machine) -> int:
    """Return a lower bound on the dots before the status changes, if nothing is written."""
    dots = min(dots_to_vblank(nes), _dots_to(nes, PRE_RENDER_LINE, 1))
    if nes.status & SPRITE_ZERO_HIT:
        return dots
    top = tiles.sprite_top(nes, 0)
    first_dot = tiles.sprite_byte(nes, 0, tiles.SPRITE_X) + 1
    has_passed_sprite = nes.dot >= first_dot + 8
    line = max(top, nes.line + has_passed_sprite)
    bottom = min(top + tiles.sprite_height(nes), HEIGHT)
    while line < bottom and not tiles.opaque_bits(nes, tiles.sprite_pattern(nes, 0, line)):
        line += 1
    if line >= bottom:
        return dots
    if line == nes.line and nes.dot >= first_dot:
        return 1
    return min(dots, _dots_to(nes, line, first_dot))


@kernel
def _detect_sprite_zero(nes: Machine, start: int, end: int) -> None:
    """Set the hit flag if sprite 0 overlaps the background in columns start to end."""
    left = tiles.sprite_byte(nes, 0, tiles.SPRITE_X)
    both_at_edge = tiles.BACKGROUND_AT_EDGE | tiles.SPRITES_AT_EDGE
    first_shown = 0 if nes.mask & both_at_edge == both_at_edge else tiles.EDGE
    sprite = tiles.opaque_bits(nes, tiles.sprite_pattern(nes, 0, nes.line))
    for x in range(max(start, left, first_shown), min(end, left + 8)):
        if not sprite >> tiles.sprite_bit(nes, 0, x) & 1:
            continue
        position = ((nes.fine_x + start) & 7) + x - start  # in pixels, from the current tile
        scroll = tiles.tiles_right(nes.address, position >> 3)
        tile = byte_at(tiles.name_table_place(nes, scroll))
        pattern_row = tiles.background_pattern(nes, tile) + tiles.fine_y(scroll)
        if tiles.opaque_bits(nes, pattern_row) >> (7 - (position & 7)) & 1:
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
def _band_height(nes: Machine, canvas: Canvas, dots: int) -> int:
    """Count the whole lines, from here, that can be run as one."""
    if nes.dot != 1 or not 0 <= nes.line < HEIGHT:
        return 0
    if _is_rendering(nes) and (nes.address ^ nes.next_address) & tiles.HORIZONTAL:
        return 0  # the next line starts in another column
    lines = min(dots // LINE_DOTS, HEIGHT - nes.line, _lines_to_sprite_zero(nes))
    if nes.line < canvas.first_line:
        return min(lines, canvas.first_line - nes.line)
    return min(lines, 8 - tiles.fine_y(nes.address))  # what is drawn stays in one row of tiles


@inlined
def _run_band(nes: Machine, rom: Cartridge, canvas: Canvas, lines: int) -> None:
    if nes.line >= canvas.first_line:
        draw_band(nes, canvas, 0, WIDTH, lines)
    if _is_rendering(nes):
        nes.address = tiles.lines_down(nes.address, lines)
        mappers.count_lines(nes, rom, lines)
    nes.line += lines
    nes.dots += lines * LINE_DOTS


@inlined
def _run_visible(nes: Machine, rom: Cartridge, canvas: Canvas, first: int, stop: int) -> None:
    """Run the dots of a visible line from `first` to just before `stop`."""
    start = first - 1
    end = min(stop - 1, WIDTH)
    if start < end:
        if _lines_to_sprite_zero(nes) == 0:
            _detect_sprite_zero(nes, start, end)
        if nes.line >= canvas.first_line:
            draw_band(nes, canvas, start, end, 1)
    if not _is_rendering(nes):
        return
    if start < end:
        tiles_passed = (((nes.fine_x + start) & 7) + end - start) >> 3
        nes.address = tiles.tiles_right(nes.address, tiles_passed)
    if first <= _LINE_DOWN_DOT < stop:
        nes.address = tiles.lines_down(nes.address, 1)
    if first <= _COPY_HORIZONTAL_DOT < stop:
        _copy_scroll(nes, tiles.HORIZONTAL)
    if first <= _MAPPER_COUNT_DOT < stop:
        mappers.count_lines(nes, rom, 1)


@inlined
def _run_pre_render(nes: Machine, first: int, stop: int) -> None:
    if first == 1:
        nes.status = 0  # the flags last through the blank, until the next picture begins
    if _is_rendering(nes):
        if first <= _COPY_HORIZONTAL_DOT < stop:
            _copy_scroll(nes, tiles.HORIZONTAL)
        if first < _COPY_VERTICAL_END and stop > _COPY_VERTICAL_START:
            _copy_scroll(nes, tiles.VERTICAL)


@inlined
def _last_dot(nes: Machine) -> int:
    """Every other picture drops a dot. The hardware needs one layer on, and nes-py needs both."""
    if nes.line == PRE_RENDER_LINE and nes.odd_frame and _shows_both(nes):
        return max(nes.dot, LINE_DOTS - 1)
    return LINE_DOTS


@inlined
def _run_in_line(nes: Machine, rom: Cartridge, canvas: Canvas, dots: int) -> None:
    """Run so many dots, or else the rest of the line."""
    first = nes.dot
    line_stop = _last_dot(nes) + 1
    stop = min(first + dots, line_stop)
    if nes.line == PRE_RENDER_LINE:
        _run_pre_render(nes, first, stop)
    elif nes.line < HEIGHT:
        _run_visible(nes, rom, canvas, first, stop)
    elif nes.line == VBLANK_LINE and first == 1:
        nes.status |= IN_VBLANK
        nes.nmi_pending = nes.control & tiles.NMI_ENABLED != 0
    nes.dots += stop - first
    nes.dot = stop
    if stop == line_stop:
        nes.dot = 1
        nes.line += 1
        if nes.line > LAST_LINE:
            nes.line = PRE_RENDER_LINE
            nes.odd_frame ^= 1


@kernel
def catch_up(nes: Machine, rom: Cartridge, canvas: Canvas, cycle: int) -> None:
    """Run every dot up to the end of this CPU cycle."""
    end = cycle * DOTS_PER_CYCLE
    while nes.dots < end:
        lines = _band_height(nes, canvas, end - nes.dots)
        if lines:
            _run_band(nes, rom, canvas, lines)
        else:
            _run_in_line(nes, rom, canvas, end - nes.dots)
