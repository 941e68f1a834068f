"""A MiniGrid task, made quicker and with the facts that we log. It needs the extra `minigrid`."""

import functools
import operator
from collections.abc import Callable
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from minigrid.core.constants import DIR_TO_VEC, OBJECT_TO_IDX
from minigrid.core.grid import Grid
from minigrid.core.world_object import Wall
from minigrid.minigrid_env import MiniGridEnv

from mario_a3c.wrappers.base import Options, Reset, Step

_EMPTY = bytes((OBJECT_TO_IDX["empty"], 0, 0))  # a cell's object, colour and state
_WALL = Wall()


class Task(gym.Wrapper, RecordConstructorArgs):
    """Says in `info` where the agent is, as "place", and whether it has "solved" the task.

    A task may keep any objects of its own, so its saved state is how to play it again: the seed
    of its reset, and the actions since.
    """

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._task = cast(Any, env.unwrapped)
        if _has_standard_view(type(self._task)):
            self._task.gen_obs = functools.partial(_observe, self._task)
        names = tuple(action.name for action in self._task.actions)
        self.action_names = names[: gym.spaces.flatdim(env.action_space)]

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        if options and "state" in options:
            return self._play_again(*options["state"])
        self._seed = seed
        self._actions = bytearray()
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._facts(solved=False) | info

    def step(self, action: Any) -> Step:
        self._actions.append(int(action))
        observation, reward, terminated, truncated, info = self.env.step(action)
        facts = self._facts(solved=bool(terminated) and float(reward) > 0)
        return observation, float(reward), terminated, truncated, facts | info

    def save_state(self) -> tuple[int | None, bytes]:
        return self._seed, bytes(self._actions)

    def _play_again(self, seed: int, actions: bytes) -> Reset:
        started = self.reset(seed=seed)
        if not actions:
            return started
        # Most of a step's time goes on its observation, and only the last one is needed.
        observe = self._task.gen_obs
        self._task.gen_obs = observe().copy
        try:
            for action in actions[:-1]:
                self.step(action)
        finally:
            self._task.gen_obs = observe
        observation, *_, info = self.step(actions[-1])
        return observation, info

    def _facts(self, solved: bool) -> dict[str, Any]:
        x, y = self._task.agent_pos
        return {"solved": solved, "place": (int(x), int(y))}


def _has_standard_view(task_class: Any) -> bool:
    return (
        task_class.gen_obs is MiniGridEnv.gen_obs
        and task_class.gen_obs_grid is MiniGridEnv.gen_obs_grid
    )


def _observe(task: Any) -> dict[str, Any]:
    """Return just what `MiniGridEnv.gen_obs` does, without copying and turning a grid."""
    grid = task.grid
    side = task.agent_view_size
    x, y = task.agent_pos
    pick_view = _view_picker(grid.width, grid.height, side, x, y, task.agent_dir)
    cells = list(pick_view([*grid.grid, _WALL]))
    opaque = bytes([cell is not None and not cell.see_behind() for cell in cells])

    own_cell = side * (side // 2) + side - 1  # the bottom of the middle column
    cells[own_cell] = task.carrying
    codes = b"".join([_EMPTY if cell is None else bytes(cell.encode()) for cell in cells])
    visible = 1 if task.see_through_walls else _visible(opaque, side)
    image = np.frombuffer(codes, np.uint8).reshape(side, side, 3) * visible  # code 0 is "unseen"
    return {"image": image, "direction": task.agent_dir, "mission": task.mission}


@functools.lru_cache(4096)
def _view_picker(
    width: int, height: int, side: int, x: int, y: int, direction: int
) -> Callable[[list[Any]], tuple[Any, ...]]:
    """Return a function that picks the view's cells, column by column, from a list of the grid's.

    The list must end in one more cell, which stands for all that is beyond the grid.
    """
    dx, dy = DIR_TO_VEC[direction]
    columns, rows = np.indices((side, side)).reshape(2, -1)
    right = columns - side // 2
    ahead = side - 1 - rows
    xs = x + ahead * dx - right * dy
    ys = y + ahead * dy + right * dx
    is_inside = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
    return operator.itemgetter(*np.where(is_inside, ys * width + xs, -1).tolist())


@functools.lru_cache(32_768)
def _visible(opaque: bytes, side: int) -> np.ndarray:
    """Return [side, side, 1], true for each cell in sight. `opaque` goes column by column."""
    view = Grid(side, side)
    view.grid = [
        _WALL if opaque[column * side + row] else None
        for row in range(side)
        for column in range(side)
    ]
    return view.process_vis((side // 2, side - 1))[..., None]
