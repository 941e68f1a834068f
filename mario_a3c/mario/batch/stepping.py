"""The batch's compiled side. It does what `MarioEnv.play` and `make_env`'s wrappers do."""

import ctypes
import dataclasses
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from mario_a3c.mario.env import STATUS_BAR_HEIGHT
from mario_a3c.mario.rules.jitable import ram, rules, squares
from mario_a3c.mario.views import closeup, resizing
from mario_a3c.mario.views.following import follow
from mario_a3c.mario.views.tiles.painting import paint
from mario_a3c.nes import palette
from mario_a3c.nes.compiling import array_of
from mario_a3c.nes.frame import UNDRAWN, redraw, run_frame
from mario_a3c.nes.state import CANVAS, CARTRIDGE, MACHINE, WIDTH, inlined, int64, kernel

OBSERVATIONS = ("pixels", "closeup", "tiles", "ram", "rgb")
_PIXELS, _CLOSEUP, _TILES, _RAM, _RGB = range(len(OBSERVATIONS))
_FIRST_LINES = (STATUS_BAR_HEIGHT, closeup.BACKDROP_ROW, UNDRAWN, UNDRAWN, 0)  # drawn for each
REWARDS = ("game", "flag", "none")
_GAME_REWARD, _FLAG_REWARD, _ = range(len(REWARDS))
FINE, BAD_SLOT, BAD_ACTION, NOT_RUNNING = range(4)
NO_ACTION = -1
_BLACK = 0x0F  # in the console's palette

_KINDS: dict[Any, Any] = {int: (np.int64,), bool: (np.bool_,), list[int]: (np.int32, ram.AREAS)}
REFEREE = np.dtype(
    [(field.name, *_KINDS[field.type]) for field in dataclasses.fields(rules.Referee)], align=True
)
SLOT = np.dtype(
    [
        *((name, np.bool_) for name in ("is_running", "has_next_life", "lost_levels")),
        *((name, np.int64) for name in ("buttons", "last_world", "last_action", "length")),
        ("square", np.int64),  # that Mario is in
        ("total", np.float64),  # of the game's own reward
        ("generator", np.int64, 2),  # see `addresses_of`
        ("window", np.int64, 2),  # of the tiles or the closeup
    ],
    align=True,
)
PLAN = np.dtype(
    [
        *((name, np.int64) for name in ("observation", "reward", "frame_skip", "actions")),
        *((name, np.int64) for name in ("stall_frames", "episode_steps")),
        *((name, np.float64) for name in ("sticky", "sticky_frames")),
        ("whole_game", np.bool_),
        ("buttons", np.uint8, 256),  # by action
    ],
    align=True,
)

_RECORDS = (PLAN, resizing.RESIZER, CANVAS, CARTRIDGE, CARTRIDGE, MACHINE, REFEREE, SLOT)
RUN_TYPES = (
    *map(array_of, _RECORDS),
    array_of(np.uint8, 4),
    array_of(np.uint8, 2),
    *map(array_of, (np.int64, np.int64, np.float64, np.bool_, np.bool_)),
    numba.boolean,
)


def addresses_of(generator: np.random.Generator) -> tuple[int, int]:
    """Return NumPy's own C function behind `generator.random()`, and its argument."""
    interface = generator.bit_generator.ctypes
    return ctypes.cast(interface.next_double, ctypes.c_void_p).value or 0, interface.state_address


@intrinsic
def _call(typing_context: Any, function: Any, argument: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.DoubleType(), [pointer]).as_pointer()
        return builder.call(
            builder.inttoptr(values[0], kind), [builder.inttoptr(values[1], pointer)]
        )

    return numba.float64(numba.int64, numba.int64), emit


@inlined
def _sticks(slot: Any, chance: float) -> bool:
    return chance > 0 and _call(slot.generator[0], slot.generator[1]) < chance  # type: ignore


@inlined
def _pass_cutscene(canvas: Any, rom: Any, nes: Any) -> bool:
    """Idle until Mario can be steered again. Return False if he never can."""
    for _ in range(rules.LONGEST_CUTSCENE):
        if ram.in_control(nes.ram):
            return True
        if run_frame(nes, rom, canvas, int64(0), int64(UNDRAWN)):
            return False
    return False


@kernel
def _play(
    plan: Any, canvas: Any, rom: Any, nes: Any, referee: Any, slot: Any, buttons: int, frames: int
) -> tuple[float, bool]:
    """Return the reward, and whether the episode was terminated."""
    memory, undrawn, whole_game = nes.ram, int64(UNDRAWN), plan.whole_game
    first_line = int64(_FIRST_LINES[plan.observation])
    reward, won, drawn_from = 0.0, False, undrawn
    for frame in range(1, frames + 1):
        if not _sticks(slot, plan.sticky_frames):
            slot.buttons = buttons
        drawn_from = first_line if frame == frames else undrawn
        if run_frame(nes, rom, canvas, slot.buttons, drawn_from):
            rules.judge_freeze(referee)
            break
        reward += rules.judge_frame(referee, memory)
        if referee.dead or referee.out_of_time:
            break
        if not ram.in_control(memory):
            won = rules.has_won(referee, memory, whole_game, slot.last_world)
            if not won:
                slot.buttons, drawn_from = 0, undrawn
                if _pass_cutscene(canvas, rom, nes):
                    reward += rules.judge_cutscene(referee, memory, whole_game)
                    won = rules.has_won(referee, memory, whole_game, slot.last_world)
                else:
                    rules.judge_freeze(referee)
            break
    if nes.jammed:  # in the middle of a picture
        for pixel in range(len(canvas.pixels)):
            canvas.pixels[pixel] = canvas.shades[_BLACK]
    elif drawn_from != first_line:
        redraw(nes, rom, canvas, first_line)
    is_lost = referee.dead or referee.out_of_time
    slot.has_next_life = is_lost and whole_game and memory[ram.SPARE_LIVES] > 0
    slot.is_running = not (is_lost or won)
    return reward, referee.dead or won


@inlined
def _observe(
    plan: Any,
    resizer: Any,
    canvas: Any,
    nes: Any,
    slot: Any,
    shaped: Any,
    flat: Any,
    is_first: bool,
) -> None:
    if plan.observation in (_PIXELS, _CLOSEUP):
        image = canvas.pixels[STATUS_BAR_HEIGHT * WIDTH :]
        if plan.observation == _CLOSEUP:
            image = resizer.cropped[:]
            follow(canvas.pixels, image, slot.window, is_first)
        resizing.resize(resizer, image)
        resizing.push(resizer, flat, is_first)
    elif plan.observation == _TILES:
        paint(nes.ram, shaped, slot.window, is_first)
    elif plan.observation == _RAM:
        for address in range(ram.SIZE):
            flat[address] = nes.ram[address]
    else:
        for pixel in range(len(canvas.pixels)):
            for channel in range(3):
                flat[3 * pixel + channel] = palette.RGB[canvas.pixels[pixel], channel]


@inlined
def _refusal(plan: Any, slots: np.ndarray, chosen: np.ndarray, actions: np.ndarray) -> int:
    for index in range(len(chosen)):
        if not 0 <= chosen[index] < len(slots):
            return BAD_SLOT
        if not 0 <= actions[index] < plan.actions:
            return BAD_ACTION
        if not slots[chosen[index]].is_running:
            return NOT_RUNNING
    return FINE


def run(
    plans: np.ndarray,
    resizers: np.ndarray,
    canvases: np.ndarray,
    first_roms: np.ndarray,
    lost_roms: np.ndarray,
    machines: np.ndarray,
    referees: np.ndarray,
    slots: np.ndarray,
    shaped: np.ndarray,
    flat: np.ndarray,
    chosen: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    is_start: bool,
) -> int:
    """Step the chosen slots, and return any trouble. `shaped` and `flat` are the observations.

    At a start, an "action" is the frames to idle for. One entry point compiles in half the time.
    """
    plan, canvas = plans[0], canvases[0]
    trouble = FINE if is_start else _refusal(plan, slots, chosen, actions)
    if trouble:
        return trouble
    for index, place in enumerate(chosen):
        nes, referee, slot = machines[place], referees[place], slots[place]
        rom = lost_roms[0] if slot.lost_levels else first_roms[0]
        buttons, frames, clears = int64(0), actions[index], referee.clears
        if not is_start:
            if slot.last_action == NO_ACTION or not _sticks(slot, plan.sticky):
                slot.last_action = actions[index]
            buttons, frames = int64(plan.buttons[slot.last_action]), plan.frame_skip
        reward, ended = _play(plan, canvas, rom, nes, referee, slot, buttons, frames)
        _observe(plan, resizers[0], canvas, nes, slot, shaped[place], flat[place], is_start)
        slot.square = squares.square_number(referee, nes.ram)
        if is_start:
            if frames:  # if the episode ended in its no-ops, its first step says so
                slot.is_running = True
            continue
        slot.total += reward
        slot.length += 1
        if plan.reward != _GAME_REWARD:
            reward = float(referee.clears - clears) if plan.reward == _FLAG_REWARD else 0.0
        has_stalled = 0 < plan.stall_frames <= referee.frames_without_progress
        rewards[index], terminated[index] = reward, ended
        truncated[index] = (
            referee.out_of_time or has_stalled or 0 < plan.episode_steps <= slot.length
        )
    return FINE
