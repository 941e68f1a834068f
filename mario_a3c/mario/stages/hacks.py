"""Tells, by playing it, whether a ROM is a copy or a hack of Super Mario Bros.

Mario's rules read the game's memory, so that is what must be alike. The code, the stages and the
pictures may be anything.
"""

import functools
from collections.abc import Callable

from mario_a3c.errors import RunError
from mario_a3c.mario.rules import ram
from mario_a3c.nes import Emulator, buttons
from mario_a3c.nes.rom_file import Rom

_LONGEST_WAIT = 900  # frames, for the title and then for the stage
_WALK = 40  # frames


@functools.cache
def keeps_marios_memory(rom: Rom) -> bool:
    """Return whether Start leads to a stage in which Mario's x follows Left and Right."""
    # These import Numba. Interpreting is enough for so few frames.
    from mario_a3c.nes.cartridge import interpreted_cartridge
    from mario_a3c.nes.console import Console

    nes = Console(interpreted_cartridge(rom))
    try:
        return _starts_a_stage(nes) and _walks_both_ways(nes)
    except RunError:  # it crashed
        return False


def _starts_a_stage(nes: Emulator) -> bool:
    memory = nes.ram
    return (
        _hold_until(nes, 0, lambda: memory[ram.MODE_TASK] == ram.RUNNING)
        and _hold_until(nes, buttons.START, lambda: memory[ram.MODE] == ram.PLAYING)
        and _hold_until(nes, 0, lambda: ram.in_control(memory))
    )


def _hold_until(nes: Emulator, held: int, condition: Callable[[], bool]) -> bool:
    for _ in range(_LONGEST_WAIT):
        if condition():
            return True
        nes.advance(held)
    return False


def _walks_both_ways(nes: Emulator) -> bool:
    start = nes.snapshot()

    def x_after_holding(held: int) -> int:
        nes.restore(start)
        for _ in range(_WALK):
            nes.advance(held)
        return ram.player_x(nes.ram)

    return x_after_holding(buttons.LEFT) < x_after_holding(buttons.RIGHT)
