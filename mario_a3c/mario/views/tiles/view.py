"""Tiles on either emulator: in place of a game's observations, or beside them."""

import functools
from collections.abc import Callable

import gymnasium as gym
import numba
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.mario import SOURCES
from mario_a3c.mario.rules.ram import camera_x
from mario_a3c.mario.views import tiles
from mario_a3c.mario.views.tiles.painting import paint
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.wrappers.base import Options, Reset


def _paint(ram: memoryview, grid: np.ndarray, window: np.ndarray, is_first: bool) -> None:
    paint(ram, grid, window, is_first)


@functools.cache
def compiled_painter() -> Callable[..., None]:
    """Return `paint` for calls from Python."""
    arrays = array_of(np.uint8), array_of(np.uint8, 3), array_of(np.int64)
    return compiled(_paint, *arrays, numba.boolean, sources=SOURCES)


class TileView(gym.ObservationWrapper, RecordConstructorArgs):
    """Turns observations of Mario's RAM [2048] into tiles [32, 24, 4]."""

    shows_tiles = True

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        self.observation_space = gym.spaces.Box(0, 255, tiles.SHAPE, np.uint8)
        self._grid = np.zeros(tiles.SHAPE, np.uint8)
        self.window = np.zeros(2, np.int64)
        self._is_first = True

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._is_first = True
        return super().reset(seed=seed, options=options)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        compiled_painter()(observation, self._grid, self.window, self._is_first)
        self._is_first = False
        return self._grid.copy()

    def screen_area(self) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of the part of the screen that it covers."""
        column, row = self.window.tolist()
        left = column * tiles.CELL - camera_x(self.get_wrapper_attr("nes").ram)
        return left, row * tiles.CELL, tiles.COLUMNS * tiles.CELL, tiles.ROWS * tiles.CELL

    def go_on_from(self, observation: np.ndarray) -> None:
        """Take an earlier observation as the latest, for a game that has been put back there."""
        self._grid[:] = observation


class TilesBeside(BatchWrapper):
    """Keeps `tiles` [B, 32, 24, 4] up to date for a teacher, whatever the student sees."""

    def __init__(self, games: Batch) -> None:
        super().__init__(games)
        self.tiles = np.zeros((len(games), *tiles.SHAPE), np.uint8)
        self._windows = np.zeros((len(games), 2), np.int64)

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        super().reset(slot, seed, options)
        self._paint(slot, is_first=True)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = super().step(actions, slots)
        for slot in slots.tolist():
            self._paint(slot, is_first=False)
        return outcome

    def _paint(self, slot: int, is_first: bool) -> None:
        compiled_painter()(
            np.asarray(self.ram(slot)), self.tiles[slot], self._windows[slot], is_first
        )
