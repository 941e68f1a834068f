"""The batch's compiled side. It does what `MarioEnv.play` and `make_env`'s wrappers do."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from mario_a3c.mario import SOURCES
from mario_a3c.mario.batch.records import NO_ACTION, OBSERVATIONS, PLAN, REFEREE, REWARDS, SLOT
from mario_a3c.mario.rules.jitable import judging, ram, squares
from mario_a3c.mario.rules.screen import STATUS_BAR_HEIGHT
from mario_a3c.mario.views.following import follow
from mario_a3c.mario.views.tiles.painting import paint
from mario_a3c.nes import palette, resizing
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.nes.frame import UNDRAWN, redraw, run_frame
from mario_a3c.nes.state import CANVAS, CARTRIDGE, MACHINE, WIDTH, inlined, int64, kernel
from mario_a3c.wrappers import closeup

FINE, BAD_SLOT, BAD_ACTION, NOT_RUNNING = range(4)  # what `_run` returns, as it cannot raise

_PIXELS, _CLOSEUP, _TILES, _RAM, _RGB = range(len(OBSERVATIONS))
# By observation, the first line of the screen that it needs. Drawing is most of a frame's cost.
_FIRST_LINES = (STATUS_BAR_HEIGHT, closeup.BACKDROP_ROW, UNDRAWN, UNDRAWN, 0)
_FLAG_REWARD = REWARDS.index("flag")
_NO_REWARD = REWARDS.index("none")
_BLACK = 0x0F  # in the console's palette


@intrinsic
def _call(typing_context: Any, function: Any, argument: Any) -> Any:
    """Call the C function `double f(void *)` at an address."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        function_type = ir.FunctionType(ir.DoubleType(), [pointer])
        callee = builder.inttoptr(values[0], function_type.as_pointer())
        return builder.call(callee, [builder.inttoptr(values[1], pointer)])

    return numba.float64(numba.int64, numba.int64), emit


@inlined
def _sticks(slot: Any, chance: float) -> bool:
    """Draw from the slot's generator whether the last buttons stay down."""
    return chance > 0 and _call(slot.generator[0], slot.generator[1]) < chance  # type: ignore


@inlined
def _pass_cutscene(canvas: Any, rom: Any, nes: Any) -> bool:
    """Idle until Mario can be steered again. Return False if he never can."""
    for _ in range(judging.LONGEST_CUTSCENE):
        if ram.in_control(nes.ram):
            return True
        if run_frame(nes, rom, canvas, int64(0), int64(UNDRAWN)):
            return False
    return False


@kernel
def _play(
    plan: Any, canvas: Any, rom: Any, nes: Any, referee: Any, slot: Any, buttons: int, frames: int
) -> tuple[float, bool]:
    """The twin of `MarioEnv.play`. Return the reward, and whether the episode was terminated."""
    memory = nes.ram
    whole_game = plan.whole_game
    undrawn = int64(UNDRAWN)  # as a bare constant, it would compile `run_frame` a second time
    first_line = int64(_FIRST_LINES[plan.observation])
    reward = 0.0
    won = False
    drawn_from = undrawn
    for frame in range(1, frames + 1):
        if not _sticks(slot, plan.sticky_frames):
            slot.buttons = buttons
        slot.presses[slot.press_count % len(slot.presses)] = slot.buttons
        slot.press_count += 1
        drawn_from = first_line if frame == frames else undrawn
        if run_frame(nes, rom, canvas, slot.buttons, drawn_from):
            judging.judge_freeze(referee)
            break
        reward += judging.judge_frame(referee, memory)
        if referee.dead or referee.out_of_time:
            break
        if not ram.in_control(memory):
            won = judging.has_won(referee, memory, whole_game, slot.last_world)
            if not won:
                slot.buttons = 0
                drawn_from = undrawn
                if _pass_cutscene(canvas, rom, nes):
                    reward += judging.judge_cutscene(referee, memory, whole_game)
                    won = judging.has_won(referee, memory, whole_game, slot.last_world)
                else:
                    judging.judge_freeze(referee)
            break
    if nes.jammed:  # it stopped in the middle of a picture, so show black
        for pixel in range(len(canvas.pixels)):
            canvas.pixels[pixel] = canvas.shades[_BLACK]
    elif drawn_from != first_line:  # the step ended on a frame that was not drawn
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
    """Update one game's observation, of which `shaped` and `flat` are two views."""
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
    """Check every request first, so that a bad one moves no game."""
    for index in range(len(chosen)):
        if not 0 <= chosen[index] < len(slots):
            return BAD_SLOT
        if not 0 <= actions[index] < plan.actions:
            return BAD_ACTION
        if not slots[chosen[index]].is_running:
            return NOT_RUNNING
    return FINE


def _run(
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
    """Step N chosen games out of B. Return FINE, or else why none was stepped.

    Args:
        plans, resizers, canvases, first_roms, lost_roms: one record each, which all games share.
        machines, referees, slots: [B] records, updated in place.
        shaped, flat: the observations as [B, H, W, C] and as [B, H * W * C], updated in place.
        chosen, actions: [N], the slots to step and their actions.
        rewards, terminated, truncated: [N], filled in.
        is_start: the games have just been reset, and each "action" is a number of frames to idle
            for. An entry point of its own for that would double the time to compile.
    """
    plan = plans[0]
    canvas = canvases[0]
    refusal = FINE if is_start else _refusal(plan, slots, chosen, actions)
    if refusal:
        return refusal
    for index, game in enumerate(chosen):
        nes = machines[game]
        referee = referees[game]
        slot = slots[game]
        rom = lost_roms[0] if slot.lost_levels else first_roms[0]
        clears_before = referee.clears
        if is_start:
            buttons = int64(0)
            frames = actions[index]
        else:
            if slot.last_action == NO_ACTION or not _sticks(slot, plan.sticky):
                slot.last_action = actions[index]
            buttons = int64(plan.buttons[slot.last_action])
            frames = plan.frame_skip

        reward, ended = _play(plan, canvas, rom, nes, referee, slot, buttons, frames)
        _observe(plan, resizers[0], canvas, nes, slot, shaped[game], flat[game], is_start)
        slot.square = squares.square_number(referee, nes.ram)
        if is_start:
            if frames:  # if the episode ended in its no-ops, its first step says so
                slot.is_running = True
            continue

        slot.total += reward
        slot.length += 1
        if plan.reward == _FLAG_REWARD:
            reward = float(referee.clears - clears_before)
        elif plan.reward == _NO_REWARD:
            reward = 0.0
        has_stalled = 0 < plan.stall_frames <= referee.frames_without_progress
        is_too_long = 0 < plan.episode_steps <= slot.length
        rewards[index] = reward
        terminated[index] = ended
        truncated[index] = referee.out_of_time or has_stalled or is_too_long
    return FINE


def compiled_stepper() -> Callable[..., int]:
    """Return `_run`, compiled."""
    shared = map(array_of, (PLAN, resizing.RESIZER, CANVAS, CARTRIDGE, CARTRIDGE))
    games = map(array_of, (MACHINE, REFEREE, SLOT))
    observations = (array_of(np.uint8, 4), array_of(np.uint8, 2))
    requests = map(array_of, (np.int64, np.int64))
    outcomes = map(array_of, (np.float64, np.bool_, np.bool_))
    types = (*shared, *games, *observations, *requests, *outcomes, numba.boolean)
    return compiled(_run, *types, sources=SOURCES)
