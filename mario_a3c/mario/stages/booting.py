"""Takes a console from power-on into a stage, and remembers the result."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mario_a3c.errors import RunError
from mario_a3c.games.drawings import Drawing
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import LONGEST_CUTSCENE
from mario_a3c.mario.stages.drawn import patching
from mario_a3c.mario.stages.drawn.grid import parse_grid
from mario_a3c.mario.stages.drawn.layout import Layout, lay_out
from mario_a3c.mario.stages.generator import generate
from mario_a3c.mario.stages.levels import Level
from mario_a3c.nes import Emulator, power_on

_START_BUTTON = 8
# In these worlds the walk to stage 2's pipe is an area of its own, which shifts the later ones.
_WORLDS_WITH_INTRO = {False: (1, 2, 4, 7), True: (1, 3)}
# Cache sizes for generated and drawn stages. A start can keep a whole emulator alive, but
# restoring a saved state needs only the stage's layout.
_STARTS_KEPT = 64
_LAYOUTS_KEPT = 512
_PAGE_PAST_ANY_MIDWAY = 15

_generated = functools.lru_cache(_LAYOUTS_KEPT)(generate)


def try_frame(nes: Emulator, buttons: int = 0, gray_next: bool = False) -> bool:
    """Run one frame. Return False if the game has crashed and jammed the console."""
    try:
        nes.advance(buttons, gray_next)
    except RunError:
        return False
    return True


def wait_for(condition: Callable[[], bool], run_frame: Callable[[], bool]) -> bool:
    """Run frames until the condition holds. Return False if the game freezes first."""
    for _ in range(LONGEST_CUTSCENE):
        if condition():
            return True
        if not run_frame():
            return False
    return False


class _DrawnStage(NamedTuple):
    layout: Layout
    patches: dict[int, bytes]


@functools.lru_cache(_LAYOUTS_KEPT)
def _drawn(drawing: Drawing) -> _DrawnStage:
    layout = lay_out(parse_grid(drawing.text))
    return _DrawnStage(layout, patching.patches_for(layout))


def patches_of(level: Level) -> Mapping[int, bytes]:
    """Return the bytes, by CPU address, that put this level into the ROM."""
    if level.drawing:
        return _drawn(level.drawing).patches
    if level.seed is not None:
        return _generated(level.seed).patches
    return {}


def _place_of(level: Level) -> tuple[int, int, int]:
    """Return the world, stage and area as the game counts them."""
    if level.drawing:
        return patching.PLACE
    if level.seed is not None:
        stage = _generated(level.seed)
        return stage.world, stage.stage, stage.area
    skips_intro = level.stage > 1 and level.world in _WORLDS_WITH_INTRO[level.lost_levels]
    area = level.stage if skips_intro else level.stage - 1
    return level.world - 1, level.stage - 1, area


def start_level(nes: Emulator, level: Level) -> None:
    """Take a console with the level's patches from power-on to where Mario can first move.

    A game that freezes on the way is left as it is, so each episode of it ends at its first step.
    """
    memory = nes.ram
    wait_for(lambda: memory[ram.MODE_TASK] == ram.RUNNING, lambda: try_frame(nes))
    if not level.whole_game:
        memory[ram.WORLD], memory[ram.STAGE], memory[ram.AREA] = _place_of(level)
    wait_for(lambda: memory[ram.MODE] != ram.TITLE, lambda: try_frame(nes, _START_BUTTON))
    _wait_for_control(nes)
    if level.drawing:
        patching.place_first_enemies(_drawn(level.drawing).layout, memory)


def _wait_for_control(nes: Emulator) -> None:
    def hurry() -> bool:
        nes.ram[ram.SCREEN_TIMER] = 0  # the card that shows the lives is most of the wait
        return try_frame(nes)

    wait_for(lambda: ram.in_control(nes.ram), hurry)


def _go_to_midway(nes: Emulator) -> None:
    """Fake a death late in the stage, so that the game itself restarts at its midway point."""
    nes.ram[ram.CAMERA_PAGE] = _PAGE_PAST_ANY_MIDWAY
    nes.ram[ram.PLAYER_STATE] = ram.LOSING_LIFE
    _wait_for_control(nes)


class Start(NamedTuple):
    """A console at the first frame of a stage."""

    snapshot: Any
    # nes-py's snapshots, and all games that go on from them, read the ROM in the memory of the
    # emulator that booted. It must be kept for as long as they are.
    rom_owner: Emulator | None


def _boot(emulator: str, level: Level, midway: bool) -> Start:
    nes = power_on(emulator, level.rom)
    patches = patches_of(level)
    if patches:
        switched_on = nes.snapshot()
        nes.patch(patches)
        nes.restore(switched_on)
    start_level(nes, level)
    if midway:
        _go_to_midway(nes)
    return Start(nes.snapshot(), nes if emulator == "nes-py" else None)


# Two caches, so that a stream of generated or drawn stages does not push the real ones out.
_real_start = functools.cache(_boot)
_made_start = functools.lru_cache(_STARTS_KEPT)(_boot)


def start_of(emulator: str, level: Level, midway: bool = False) -> Start:
    """Return the level's first frame. It is cached, as booting takes as long as many steps."""
    if level.is_original:
        return _real_start(emulator, level, midway)
    return _made_start(emulator, level, False)
