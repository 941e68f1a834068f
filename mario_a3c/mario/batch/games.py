"""Many games of Mario on the built-in console, stepped by one compiled call without the GIL."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from mario_a3c.games.batch import Batch, Outcome
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import MARIO_FACTS, Episode, facts_in
from mario_a3c.mario import SOURCES
from mario_a3c.mario.batch import stepping
from mario_a3c.mario.env import EPISODE_OVER, SCREEN_SHAPE, STATUS_BAR_HEIGHT
from mario_a3c.mario.game import observation_shape, stall_frames
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import Referee
from mario_a3c.mario.rules.squares import square_names
from mario_a3c.mario.session import GameSession, SavedState
from mario_a3c.mario.stages.booting import extra_code, rom_of
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.mario.starting import frames_to_wait, read_options
from mario_a3c.mario.views import closeup
from mario_a3c.mario.views.resizing import new_resizer
from mario_a3c.nes import palette
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.compiling import compiled
from mario_a3c.nes.console import Console
from mario_a3c.nes.frame import gray_canvas
from mario_a3c.nes.state import MACHINE
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import button_bytes
from mario_a3c.wrappers.base import Options

_TROUBLES = {
    stepping.BAD_SLOT: (IndexError, "the batch has no such slot"),
    stepping.BAD_ACTION: (ValueError, "an action is not in the action space"),
    stepping.NOT_RUNNING: (gym.error.ResetNeeded, EPISODE_OVER),
}


def _plan(pool: StagePool, settings: MarioSettings) -> np.ndarray:
    plan, buttons = np.zeros(1, stepping.PLAN), button_bytes(settings.actions)
    for name in ("frame_skip", "episode_steps", "sticky", "sticky_frames"):
        plan[name] = getattr(settings, name)
    plan["observation"] = stepping.OBSERVATIONS.index(settings.observation)
    plan["reward"] = stepping.REWARDS.index(settings.reward)
    plan["stall_frames"], plan["whole_game"] = stall_frames(settings), pool.levels[0].whole_game
    plan["actions"], plan["buttons"][0, : len(buttons)] = len(buttons), buttons
    return plan


def _cartridge(rom: Path) -> np.ndarray:
    return load_cartridge(rom, extra_code(rom))


def _console_on(machine: np.ndarray, rom: Path) -> Console:
    return Console(_cartridge(rom), machine)


class MarioBatch(Batch):
    """Plays just as `EnvBatch` does over `make_env`. Use it from one thread at a time.

    Compiled code keeps a game in records. Its `GameSession` is brought up to date only on demand.
    """

    def __init__(self, pool: StagePool, settings: MarioSettings, size: int) -> None:
        self._pool, self._settings = pool, settings
        self.observations = np.zeros((size, *observation_shape(settings)), np.uint8)
        self._machines = np.zeros(size, MACHINE)
        self._referees, self._slots = (
            np.zeros(size, stepping.REFEREE),
            np.zeros(size, stepping.SLOT),
        )
        self._games = [
            GameSession(pool, "builtin", functools.partial(_console_on, machine))
            for machine in self._machines.reshape(size, 1)
        ]
        self._generators: dict[int, np.random.Generator] = {}
        self._squares = [set[int]() for _ in range(size)]  # of each game's stage, not yet named
        self._places = [set[str]() for _ in range(size)]
        canvas, shown = gray_canvas(), (SCREEN_SHAPE[0] - STATUS_BAR_HEIGHT, SCREEN_SHAPE[1])
        if settings.observation == "closeup":
            canvas["shades"], shown = closeup.SHADES, (closeup.SIDE, closeup.SIDE)
        elif settings.observation == "rgb":
            canvas["shades"] = palette.INDICES
        roms = sorted({level.lost_levels for level in pool.levels})
        self._run = functools.partial(
            compiled(stepping.run, *stepping.RUN_TYPES, sources=SOURCES),
            _plan(pool, settings),
            new_resizer(*shown, settings.frame_size),
            canvas,
            _cartridge(rom_of(roms[0])),
            _cartridge(rom_of(roms[-1])),
            self._machines,
            self._referees,
            self._slots,
            self.observations.reshape((*self.observations.shape, 1, 1)[:4]),
            self.observations.reshape(size, -1),
        )

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        slot, options = range(len(self))[slot], read_options(options, self._pool)
        self._name_squares(slot)
        if seed is not None or slot not in self._generators:
            self.use_generator(slot, seeding.np_random(seed)[0])
        generator, mario, record = self._generators[slot], self._game(slot), self._slots[slot]
        mario.begin(generator, seed is not None, options)
        wait = frames_to_wait(mario, generator, self._settings.noops, options)
        self._referees[slot] = tuple(vars(mario.referee).values())
        record["is_running"], record["has_next_life"] = mario.is_running, mario.has_next_life
        record["lost_levels"], record["last_world"] = (
            mario.level.lost_levels,
            mario.level.last_world,
        )
        record["buttons"], record["last_action"] = mario.buttons, stepping.NO_ACTION
        record["length"] = record["total"] = 0
        self._advance(np.array([slot], np.int64), np.array([wait], np.int64), is_start=True)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        if actions.shape != slots.shape or slots.ndim != 1 or actions.dtype.kind not in "iu":
            raise ValueError(f"expected {len(slots)} whole numbers as actions, not {actions!r}")
        return self._advance(slots.astype(np.int64), actions.astype(np.int64), is_start=False)

    def _advance(self, slots: np.ndarray, actions: np.ndarray, is_start: bool) -> Outcome:
        count = len(slots)
        outcome = Outcome(np.empty(count), np.empty(count, bool), np.empty(count, bool))
        if trouble := self._run(slots, actions, *outcome, is_start):
            kind, message = _TROUBLES[trouble]
            raise kind(message)
        for slot, square in zip(slots.tolist(), self._slots["square"][slots].tolist(), strict=True):
            self._squares[slot].add(square)
        return outcome

    def _game(self, slot: int) -> GameSession:
        mario, record = self._games[slot], self._slots[slot]
        *facts, furthest = self._referees[slot].item()
        mario.referee = Referee(*facts, furthest.tolist())  # type: ignore[call-arg]
        mario.buttons, mario.has_next_life = int(record["buttons"]), bool(record["has_next_life"])
        return mario

    def info(self, slot: int) -> dict[str, Any]:
        return self._game(slot).info()

    def infos(self) -> dict[str, np.ndarray]:
        """Return every slot's `info`, as a new array for each key."""
        referees = self._referees
        places = zip(
            self._games, referees["world"].tolist(), referees["stage"].tolist(), strict=True
        )
        status = ram.status(self._machines["ram"].astype(np.int32).T)
        return {
            "stage": np.array([mario.stage_name(*place) for mario, *place in places], object),
            "x": referees["x"].copy(),
            "distance": referees["distance"].copy(),
            "flag": referees["clears"] > 0,
            "dead": referees["dead"].copy(),
            **{key: values.astype(np.int64) for key, values in status.items()},
        }

    def episode(self, slot: int) -> Episode | None:
        record = self._slots[slot]
        totals = {"return": float(record["total"]), "length": int(record["length"])}
        return totals | facts_in(self.info(slot), MARIO_FACTS)

    def _name_squares(self, slot: int) -> None:
        level, squares = self._games[slot].level, self._squares[slot]
        self._places[slot].update(square_names(self._pool, level, squares))
        squares.clear()

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        reached = Coverage()
        for slot in slots:
            self._name_squares(slot)
            reached.places |= self._places[slot]
            self._places[slot].clear()
        return reached

    def save_state(self, slot: int) -> SavedState:
        return self._game(slot).save_state()

    def ram(self, slot: int) -> memoryview:
        return self._games[slot].nes.ram

    def go_on_from(self, slot: int, observation: np.ndarray) -> None:
        self.observations[slot] = observation

    def set_frames_without_progress(self, slot: int, frames: int) -> None:
        self._referees["frames_without_progress"][slot] = frames

    def generator(self, slot: int) -> np.random.Generator:
        return self._generators[slot]

    def use_generator(self, slot: int, generator: np.random.Generator) -> None:
        self._generators[slot] = generator  # which keeps the addresses good
        self._slots["generator"][slot] = stepping.addresses_of(generator)

    def render(self, slot: int) -> np.ndarray:
        return self._games[slot].nes.rgb()

    def __getstate__(self) -> tuple[Any, ...]:
        states = [self.save_state(slot) for slot in range(len(self))]
        arrays = self.observations, self._referees, self._slots
        return self._pool, self._settings, states, self._generators, arrays

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        pool, settings, states, generators, arrays = saved
        MarioBatch.__init__(self, pool, settings, len(states))
        self.observations[:], self._referees[:], self._slots[:] = arrays
        for mario, state in zip(self._games, states, strict=True):
            mario.restore_state(state)
        for slot, generator in generators.items():
            self.use_generator(slot, generator)
