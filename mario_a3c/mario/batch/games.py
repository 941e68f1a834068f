"""Many games of Mario on the built-in console, stepped by one compiled call without the GIL."""

import functools
from array import array
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from mario_a3c.games.batch import EPISODE_OVER, Batch, Outcome
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import MARIO_FACTS, Episode, facts_in
from mario_a3c.mario.batch import records, stepping
from mario_a3c.mario.batch.first_start import compile_once
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import Referee
from mario_a3c.mario.rules.screen import SCREEN_HEIGHT, SCREEN_WIDTH, STATUS_BAR_HEIGHT
from mario_a3c.mario.session import GameSession, SavedState
from mario_a3c.mario.stages.options import read_options
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.mario.views import following
from mario_a3c.mario.views.kinds import observation_shape
from mario_a3c.mario.wrappers import stall_frames
from mario_a3c.nes import palette
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.frame import gray_canvas
from mario_a3c.nes.resizing import new_resizer
from mario_a3c.nes.rom_file import RomSource
from mario_a3c.nes.state import MACHINE
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers import closeup
from mario_a3c.wrappers.actions import button_bytes
from mario_a3c.wrappers.base import Options
from mario_a3c.wrappers.images import resize_passes

_REFUSALS = {
    stepping.BAD_SLOT: (IndexError, "the batch has no such slot"),
    stepping.BAD_ACTION: (ValueError, "an action is not in the action space"),
    stepping.NOT_RUNNING: (gym.error.ResetNeeded, EPISODE_OVER),
}


def _plan(pool: StagePool, settings: MarioSettings) -> np.ndarray:
    """Return the settings as a one-element PLAN array."""
    plan = np.zeros(1, records.PLAN)
    for name in ("frame_skip", "episode_steps", "sticky", "sticky_frames"):
        plan[name] = getattr(settings, name)
    plan["observation"] = records.OBSERVATIONS.index(settings.observation)
    plan["reward"] = records.REWARDS.index(settings.reward)
    plan["stall_frames"] = stall_frames(settings)
    plan["whole_game"] = pool.levels[0].whole_game
    buttons = button_bytes(settings.actions)
    plan["actions"] = len(buttons)
    plan["buttons"][0, : len(buttons)] = buttons
    return plan


def _canvas(settings: MarioSettings) -> np.ndarray:
    """Return where the games draw, in the shades that the observation is made from."""
    canvas = gray_canvas()
    if settings.observation == "closeup":
        canvas["shades"] = following.SHADES
    elif settings.observation == "rgb":
        canvas["shades"] = palette.INDICES
    return canvas


def _resizer(settings: MarioSettings) -> np.ndarray:
    shape = (SCREEN_HEIGHT - STATUS_BAR_HEIGHT, SCREEN_WIDTH)
    if settings.observation == "closeup":
        shape = (closeup.SIDE, closeup.SIDE)
    return new_resizer(*shape, resize_passes(*shape, settings.frame_size))


def _console_on(machine: np.ndarray, rom: RomSource) -> Console:
    return Console(load_cartridge(rom), machine)


class MarioBatch(Batch):
    """`size` games, which play just as `EnvBatch` does over `make_env`. Not for several threads.

    Compiled code keeps each game in records. Python works on its `GameSession`, which shares the
    console's memory, and which `_session` brings up to date from the other records when needed.
    """

    def __init__(self, pool: StagePool, settings: MarioSettings, size: int) -> None:
        compile_once(pool.levels[0])
        self.observations = np.zeros((size, *observation_shape(settings)), np.uint8)
        self._pool = pool
        self._settings = settings
        self._machines = np.zeros(size, MACHINE)
        self._referees = np.zeros(size, records.REFEREE)
        self._slots = np.zeros(size, records.SLOT)
        self._sessions = [
            GameSession(pool, "builtin", functools.partial(_console_on, machine))
            for machine in self._machines.reshape(size, 1)
        ]
        self._generators: dict[int, np.random.Generator] = {}
        # Coverage. Naming a square is slow, so they stay packed until a reset or a request.
        self._squares = [set[int]() for _ in range(size)]
        self._places = [set[str]() for _ in range(size)]

        games = sorted({level.game for level in pool.levels}, key=lambda game: game.lost_levels)
        four_axes = (*self.observations.shape, 1, 1)[:4]  # RAM has only two of its own
        self._run = functools.partial(
            stepping.compiled_stepper(),
            _plan(pool, settings),
            _resizer(settings),
            _canvas(settings),
            load_cartridge(games[0].rom),
            load_cartridge(games[-1].rom),
            self._machines,
            self._referees,
            self._slots,
            self.observations.reshape(four_axes),
            self.observations.reshape(size, -1),
        )

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        slot = range(len(self))[slot]  # compiled code checks no bounds
        options = read_options(options, self._pool)
        self._name_squares(slot)
        if seed is not None or slot not in self._generators:
            self.use_generator(slot, seeding.np_random(seed)[0])
        generator = self._generators[slot]
        session = self._session(slot)
        session.begin(generator, seed is not None, options)
        wait = session.frames_to_wait(generator, self._settings.noops, options)
        self._start_records(slot, session)
        self._advance(np.array([slot], np.int64), np.array([wait], np.int64), is_start=True)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        """Step the games in `slots` [N] with `actions` [N], and return their outcomes [N]."""
        if actions.shape != slots.shape or slots.ndim != 1 or actions.dtype.kind not in "iu":
            raise ValueError(f"expected {len(slots)} whole numbers as actions, not {actions!r}")
        return self._advance(slots.astype(np.int64), actions.astype(np.int64), is_start=False)

    def _advance(self, slots: np.ndarray, actions: np.ndarray, is_start: bool) -> Outcome:
        count = len(slots)
        outcome = Outcome(np.empty(count), np.empty(count, bool), np.empty(count, bool))
        refusal = self._run(slots, actions, *outcome, is_start)
        if refusal:
            error, message = _REFUSALS[refusal]
            raise error(message)
        squares = self._slots["square"][slots]
        for slot, square in zip(slots.tolist(), squares.tolist(), strict=True):
            self._squares[slot].add(square)
        return outcome

    def _start_records(self, slot: int, session: GameSession) -> None:
        """Hand an episode that has just begun to the compiled side."""
        self._referees[slot] = tuple(vars(session.referee).values())
        record = self._slots[slot]
        record["is_running"] = session.is_running
        record["has_next_life"] = session.has_next_life
        record["lost_levels"] = session.level.lost_levels
        record["last_world"] = session.level.last_world
        record["buttons"] = session.buttons
        record["last_action"] = records.NO_ACTION
        record["length"] = 0
        record["total"] = 0
        record["press_count"] = 0

    def _session(self, slot: int) -> GameSession:
        """Return the slot's session, with what compiled code has done since it was last used."""
        session = self._sessions[slot]
        record = self._slots[slot]
        *facts, furthest = self._referees[slot].item()
        session.referee = Referee(*facts, array("i", furthest.tobytes()))  # type: ignore[call-arg]
        session.buttons = int(record["buttons"])
        session.has_next_life = bool(record["has_next_life"])
        return session

    def info(self, slot: int) -> dict[str, Any]:
        return self._session(slot).info()

    def infos(self) -> dict[str, np.ndarray]:
        """Return every slot's `info`, as a new array [B] for each key."""
        referees = self._referees
        worlds = referees["world"].tolist()
        stages = referees["stage"].tolist()
        names = list(map(GameSession.stage_name, self._sessions, worlds, stages))
        status = ram.status(self._machines["ram"].astype(np.int32).T)
        return {
            "stage": np.array(names, object),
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
        level = self._sessions[slot].level
        squares = self._squares[slot]
        self._places[slot].update(self._pool.square_names(level, squares))
        squares.clear()

    def take_coverage(self, slots: Iterable[int]) -> Coverage:
        reached = Coverage()
        for slot in slots:
            self._name_squares(slot)
            reached.places |= self._places[slot]
            self._places[slot].clear()
        return reached

    def save_state(self, slot: int) -> SavedState:
        return self._session(slot).save_state()

    def take_presses(self, slot: int) -> bytes:
        counts = self._slots["press_count"]
        count = int(counts[slot])
        counts[slot] = 0
        ring = self._slots["presses"][slot]
        return (ring[:count] if count <= len(ring) else np.roll(ring, -count)).tobytes()

    def ram(self, slot: int) -> memoryview:
        return self._sessions[slot].nes.ram

    # Mario-v0 needs the rest, to restore a state exactly and to render.

    def go_on_from(self, slot: int, observation: np.ndarray) -> None:
        self.observations[slot] = observation

    def closeup_corner(self, slot: int) -> tuple[int, int]:
        left, top = self._slots["window"][slot].tolist()
        return left, top

    def move_closeup(self, slot: int, corner: tuple[int, int]) -> None:
        self._slots["window"][slot] = corner

    def set_frames_without_progress(self, slot: int, frames: int) -> None:
        self._referees["frames_without_progress"][slot] = frames

    def generator(self, slot: int) -> np.random.Generator:
        return self._generators[slot]

    def use_generator(self, slot: int, generator: np.random.Generator) -> None:
        self._generators[slot] = generator  # kept alive, as compiled code holds its address
        self._slots["generator"][slot] = records.addresses_of(generator)

    def render(self, slot: int) -> np.ndarray:
        return self._sessions[slot].nes.rgb()

    def __getstate__(self) -> tuple[Any, ...]:
        states = [self.save_state(slot) for slot in range(len(self))]
        arrays = self.observations, self._referees, self._slots
        return self._pool, self._settings, states, self._generators, arrays

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        pool, settings, states, generators, arrays = saved
        MarioBatch.__init__(self, pool, settings, len(states))
        self.observations[:], self._referees[:], self._slots[:] = arrays
        for session, state in zip(self._sessions, states, strict=True):
            session.restore_state(state)
        for slot, generator in generators.items():
            self.use_generator(slot, generator)
