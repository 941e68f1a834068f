"""What an agent sees of a MiniGrid task. This module needs the extra `minigrid`."""

import functools
import operator
from collections.abc import Callable
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from minigrid.core.constants import COLOR_TO_IDX, DIR_TO_VEC, OBJECT_TO_IDX, STATE_TO_IDX
from minigrid.core.grid import Grid
from minigrid.core.world_object import Wall
from minigrid.minigrid_env import MiniGridEnv

from mario_a3c.games.spaces import PLANE_UNIT
from mario_a3c.wrappers.base import Options, Reset, Step

_EMPTY = bytes((OBJECT_TO_IDX["empty"], 0, 0))
_BEYOND_THE_GRID = [Wall()]


def _one_hot_table() -> np.ndarray:
    """Return a cell's planes by its object, colour and state."""
    sizes = len(OBJECT_TO_IDX), len(COLOR_TO_IDX), len(STATE_TO_IDX)
    parts = zip(sizes, np.indices(sizes), strict=True)
    return PLANE_UNIT * np.concatenate([np.eye(n, dtype=np.uint8)[code] for n, code in parts], -1)


_ONE_HOT = _one_hot_table()


class Task(gym.Wrapper, RecordConstructorArgs):
    """Makes a task quicker, and says in `info` where the agent is and whether it has solved it."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._task = cast(Any, env.unwrapped)
        kind = type(self._task)
        if (kind.gen_obs, kind.gen_obs_grid) == (MiniGridEnv.gen_obs, MiniGridEnv.gen_obs_grid):
            self._task.gen_obs = functools.partial(_observe, self._task)
        names = tuple(action.name for action in self._task.actions)
        self.action_names = names[: gym.spaces.flatdim(env.action_space)]

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._facts(solved=False) | info

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        facts = self._facts(solved=bool(terminated) and float(reward) > 0)
        return observation, float(reward), terminated, truncated, facts | info

    def _facts(self, solved: bool) -> dict[str, Any]:
        x, y = self._task.agent_pos
        return {"solved": solved, "place": (int(x), int(y))}


class Planes(gym.ObservationWrapper, RecordConstructorArgs):
    """The cells ahead, with the agent in the middle of the bottom row. The mission is left out."""

    is_preprocessed = shows_tiles = True

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        side = env.get_wrapper_attr("agent_view_size")
        self.observation_space = gym.spaces.Box(0, 255, (side, side, _ONE_HOT.shape[-1]), np.uint8)

    def observation(self, observation: dict[str, Any]) -> np.ndarray:
        objects, colours, states = observation["image"].T  # MiniGrid's first axis is x
        return _ONE_HOT[objects, colours, states]


def _observe(task: Any) -> dict[str, Any]:
    """`MiniGridEnv.gen_obs` to the same bytes. That one copies and turns a grid cell by cell."""
    grid, side = task.grid, task.agent_view_size
    pick = _cell_picker(grid.width, grid.height, side, *task.agent_pos, task.agent_dir)
    cells = list(pick(grid.grid + _BEYOND_THE_GRID))
    opaque = bytes([cell is not None and not cell.see_behind() for cell in cells])
    cells[side * (side // 2) + side - 1] = task.carrying  # shown in the agent's own cell
    codes = b"".join([_EMPTY if cell is None else bytes(cell.encode()) for cell in cells])
    visible = 1 if task.see_through_walls else _visible(opaque, side)
    image = np.frombuffer(codes, np.uint8).reshape(side, side, 3) * visible
    return {"image": image, "direction": task.agent_dir, "mission": task.mission}


@functools.lru_cache(4096)
def _cell_picker(
    width: int, height: int, side: int, x: int, y: int, direction: int
) -> Callable[[list[Any]], tuple[Any, ...]]:
    """Return what picks the view's cells, column by column. The last cell is `_BEYOND_THE_GRID`."""
    dx, dy = DIR_TO_VEC[direction]
    columns, rows = np.indices((side, side)).reshape(2, -1)
    right, ahead = columns - side // 2, side - 1 - rows
    xs, ys = x + ahead * dx - right * dy, y + ahead * dy + right * dx
    is_inside = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
    return operator.itemgetter(*np.where(is_inside, ys * width + xs, -1).tolist())


@functools.lru_cache(32_768)
def _visible(opaque: bytes, side: int) -> np.ndarray:
    view = Grid(side, side)
    view.grid = [
        _BEYOND_THE_GRID[0] if opaque[column * side + row] else None
        for row in range(side)
        for column in range(side)
    ]
    return view.process_vis((side // 2, side - 1))[..., None]
