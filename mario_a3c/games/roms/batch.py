"""Many games of one ROM, whose frames are run by one compiled call without the GIL."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numba
import numpy as np
from gymnasium.utils import seeding

from mario_a3c.games.batch import EPISODE_OVER, Batch, Outcome
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import ROM_FACTS, Episode, facts_in
from mario_a3c.games.roms import places
from mario_a3c.games.roms.blocks import sum_blocks
from mario_a3c.games.roms.session import RomSession, RomState
from mario_a3c.nes import resizing
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.nes.frame import UNDRAWN, gray_canvas, redraw, run_frame
from mario_a3c.nes.rom_file import Rom
from mario_a3c.nes.state import CANVAS, CARTRIDGE, HEIGHT, MACHINE, WIDTH, int64
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import button_bytes, parse_presses
from mario_a3c.wrappers.base import Options
from mario_a3c.wrappers.images import resize_passes


def _run(
    roms: np.ndarray,
    resizers: np.ndarray,
    canvases: np.ndarray,
    machines: np.ndarray,
    observations: np.ndarray,
    slots: np.ndarray,
    presses: np.ndarray,
    has_read_controller: np.ndarray,
    block_totals: np.ndarray,
    is_start: bool,
) -> None:
    """Run F frames in each of N games out of B, and add the last to its observation.

    Args:
        roms, resizers, canvases: one record each, which all games share.
        machines: [B] records, updated in place.
        observations: [B, size * size * stack], updated in place.
        slots, presses: [N], the games; and [N, F], the buttons of their frames. F may be 0.
        has_read_controller: [N], set where a game looked at the buttons.
        block_totals: [N, SIDE, SIDE], set to what names each game's place.
        is_start: the games have just been reset, so the frame fills the whole stack.
    """
    rom = roms[0]
    canvas = canvases[0]
    frames = presses.shape[1]
    for row, slot in enumerate(slots):
        nes = machines[slot]
        for frame in range(frames):
            first_line = int64(0 if frame == frames - 1 else UNDRAWN)
            run_frame(nes, rom, canvas, int64(presses[row, frame]), first_line)
            if nes.has_read_controller:
                has_read_controller[row] = True
        if not frames:
            redraw(nes, rom, canvas, int64(0))
        sum_blocks(canvas.pixels[:], block_totals[row])
        resizing.resize(resizers[0], canvas.pixels[:])
        resizing.push(resizers[0], observations[slot], is_start)


def compiled_runner() -> Callable[..., None]:
    """Return `_run`, compiled."""
    records = map(array_of, (CARTRIDGE, resizing.RESIZER, CANVAS, MACHINE))
    observations = array_of(np.uint8, 2)
    request = (array_of(np.int64), array_of(np.uint8, 2))
    answers = (array_of(np.bool_), array_of(np.int64, 3))
    types = (*records, observations, *request, *answers, numba.boolean)
    return compiled(_run, *types, sources=Path(__file__).parent)


class RomBatch(Batch):
    """`size` games, which play just as `EnvBatch` does over `make_env`. Not for several threads."""

    def __init__(self, rom: Rom, settings: MarioSettings, size: int) -> None:
        self.observations = np.zeros((size, *settings.frame_shape), np.uint8)
        self._settings = settings
        self._buttons = button_bytes(settings.actions)
        machines = np.zeros(size, MACHINE)
        lead_in = parse_presses(settings.lead_in)
        self._sessions = [
            RomSession(rom, lead_in, settings.noops, machine)
            for machine in machines.reshape(size, 1)
        ]
        self._generators: dict[int, np.random.Generator] = {}
        self._lengths = np.zeros(size, np.int64)
        self._last_actions: list[int | None] = [None] * size
        self._places = [set[str]() for _ in range(size)]

        passes = resize_passes(HEIGHT, WIDTH, settings.frame_size)
        resizer = resizing.new_resizer(HEIGHT, WIDTH, passes)
        flat_observations = self.observations.reshape(size, -1)
        self._arrays = (load_cartridge(rom), resizer, gray_canvas(), machines, flat_observations)
        self._runner = compiled_runner()

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        slot = range(len(self))[slot]  # compiled code checks no bounds
        if seed is not None or slot not in self._generators:
            self._generators[slot], _ = seeding.np_random(seed)
        presses = self._sessions[slot].begin(self._generators[slot], options)
        _, (place,) = self._run([slot], [presses], is_start=True)
        self._lengths[slot] = 0
        self._last_actions[slot] = None
        self._note_place(slot, place)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        """Step the games in `slots` [N] with `actions` [N], and return their outcomes [N]."""
        chosen = slots.tolist()
        requests = list(zip(chosen, actions.tolist(), strict=True))
        for slot, action in requests:  # all of them first, so that a bad one moves no game
            self._check(slot, action)
        presses = [self._presses_for(slot, action) for slot, action in requests]
        has_read_controller, reached = self._run(chosen, presses, is_start=False)

        self._lengths[slots] += 1
        truncated = self._lengths[slots] >= self._settings.episode_steps
        for row, slot in enumerate(chosen):
            session = self._sessions[slot]
            session.end_step(self._settings.frame_skip, has_read_controller[row])
            if session.has_stopped:
                truncated[row] = True
                self.observations[slot, ..., -1] = 0
            self._note_place(slot, reached[row])
        return Outcome(np.zeros(len(chosen)), np.zeros(len(chosen), bool), truncated)

    def _check(self, slot: int, action: int) -> None:
        if slot not in range(len(self)):
            raise IndexError("the batch has no such slot")
        if action not in range(len(self._buttons)):
            raise ValueError("an action is not in the action space")
        if not self._sessions[slot].is_running:
            raise gym.error.ResetNeeded(EPISODE_OVER)

    def _presses_for(self, slot: int, action: int) -> bytes:
        """Do what `StickyActions`, `ActionSet` and `FrameSkip` do to an action."""
        settings = self._settings
        generator = self._generators[slot]
        last_action = self._last_actions[slot]
        if last_action is not None and settings.sticky and generator.random() < settings.sticky:
            action = last_action
        self._last_actions[slot] = action
        return self._sessions[slot].press(
            self._buttons[action], settings.frame_skip, settings.sticky_frames, generator
        )

    def _run(
        self, slots: list[int], presses: list[bytes], is_start: bool
    ) -> tuple[list[bool], list[str]]:
        """Return whether each game looked at the buttons, and the place that it shows."""
        table = np.array([list(own) for own in presses], np.uint8, ndmin=2)
        has_read_controller = np.zeros(len(slots), bool)
        block_totals = np.zeros((len(slots), places.SIDE, places.SIDE), np.int64)
        request = np.array(slots, np.int64), table
        self._runner(*self._arrays, *request, has_read_controller, block_totals, is_start)
        return has_read_controller.tolist(), places.places_from(block_totals)

    def _note_place(self, slot: int, place: str) -> None:
        self._places[slot].add(self._sessions[slot].note_place(place))

    def info(self, slot: int) -> dict[str, Any]:
        return self._sessions[slot].info()

    def episode(self, slot: int) -> Episode | None:
        totals = {"return": 0.0, "length": int(self._lengths[slot])}
        return totals | facts_in(self.info(slot), ROM_FACTS)

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        reached = Coverage()
        for slot in slots:
            reached.places |= self._places[slot]
            self._places[slot].clear()
        return reached

    def save_state(self, slot: int) -> RomState:
        return self._sessions[slot].save_state()

    def take_presses(self, slot: int) -> bytes:
        return self._sessions[slot].take_presses()

    def ram(self, slot: int) -> memoryview:
        return self._sessions[slot].nes.ram

    def generator(self, slot: int) -> np.random.Generator:
        return self._generators[slot]
