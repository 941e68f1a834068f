"""What an agent sees of a MiniGrid task. This module needs the extra `minigrid`.

MiniGrid shows a cell as three codes: its object, its colour and its state. Codes are names and not
amounts, so the agent gets a plane for each. It does not read the mission.
"""

import functools
import itertools
import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Text
from gymnasium.utils import RecordConstructorArgs
from minigrid.core.constants import COLOR_TO_IDX, OBJECT_TO_IDX, STATE_TO_IDX
from minigrid.core.mission import MissionSpace
from minigrid.wrappers import (
    OneHotPartialObsWrapper,
    RGBImgObsWrapper,
    RGBImgPartialObsWrapper,
    SymbolicObsWrapper,
)

from mario_a3c.games.contract import image_shape
from mario_a3c.games.spaces import PLANE_UNIT
from mario_a3c.wrappers.base import layers

_STANDARD_KEYS = {"image", "direction", "mission"}
_CODES = 256  # that a byte can hold
_LEVELS = (0, 1, 0.5, 1.5, 0.25, 0.75, 1.25)  # seven levels on three planes are enough for those


def agent_view(env: gym.Env) -> gym.Env:
    """Return a task, under any wrappers, with observations that `adapted` takes rightly."""
    space = env.observation_space
    if isinstance(space, Box):
        # A small array becomes a vector. A large one would pass for a picture, and turning it
        # gray would make a key look like a wall.
        if image_shape(space) and _holds_codes(env, space):
            return Planes(env)
        return env
    if not isinstance(space, Dict) or "image" not in space.keys():  # noqa: SIM118
        return env

    image = space["image"]
    is_tasks_own = space is env.unwrapped.observation_space
    has_mission_text = isinstance(space.get("mission"), MissionSpace | Text)
    if not (is_tasks_own or has_mission_text):
        return env  # a wrapper has made numbers of all of it
    if is_tasks_own or space.keys() <= _STANDARD_KEYS:
        if _holds_codes(env, image) or _is_under(env, OneHotPartialObsWrapper):
            return Planes(env)
        if image_shape(image):
            return gym.wrappers.TransformObservation(env, operator.itemgetter("image"), image)
    return gym.wrappers.FilterObservation(env, [key for key in space if key != "mission"])


class Planes(gym.ObservationWrapper, RecordConstructorArgs):
    """Show the cells as uint8 [rows, columns, planes], in which `PLANE_UNIT` means 1.

    There is a plane for each object, colour and state in MiniGrid's tables: 11, 6 and 3, unless
    a user has added to them. In the standard view, the agent is in the middle of the bottom row.
    """

    is_preprocessed = True
    shows_tiles = True

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        space: Any = env.observation_space
        self._is_dict = isinstance(space, Dict)
        columns, rows, channels = (space["image"] if self._is_dict else space).shape
        task: Any = env.unwrapped
        if space is task.observation_space and (columns, rows) != (task.width, task.height):
            columns = rows = task.agent_view_size  # which may have changed since the space was made
        self._is_one_hot = channels != 3
        counts = (len(OBJECT_TO_IDX), len(COLOR_TO_IDX), len(STATE_TO_IDX))
        self._objects, self._colours, self._states = map(_planes_by_code, counts)
        self.observation_space = Box(0, 255, (rows, columns, sum(counts)), np.uint8)

    def observation(self, observation: Any) -> np.ndarray:
        cells = observation["image"] if self._is_dict else observation  # its first axis is x
        if self._is_one_hot:
            return np.ascontiguousarray(cells.transpose(1, 0, 2)) * np.uint8(PLANE_UNIT)
        objects, colours, states = cells.T
        planes = (self._objects[objects], self._colours[colours], self._states[states])
        return np.concatenate(planes, axis=-1)


@functools.cache
def _planes_by_code(count: int) -> np.ndarray:
    """Return uint8 [256, count]: what each code shows on `count` planes. No two look alike.

    A code below `count` is one-hot. Others occur too: a user's object may have more states, and
    the full view keeps the agent's direction, 0 to 3, as its state. These light several of the
    first three planes at once, so that the shape of the view never changes.
    """
    table = np.zeros((_CODES, count))
    table[:count] = np.eye(count)
    simplest_first = sorted(itertools.product(range(len(_LEVELS)), repeat=3), key=max)
    mixes = [mix for mix in simplest_first if sum(mix) > 1]  # the rest are blank or one-hot
    table[count:, :3] = np.take(_LEVELS, mixes[: _CODES - count])
    return (PLANE_UNIT * table).astype(np.uint8)


def _holds_codes(env: gym.Env, space: gym.Space) -> bool:
    """Tell an array of codes from others with three channels: colours, or coordinates."""
    if not isinstance(space, Box) or space.dtype.kind not in "iu" or space.shape[2:] != (3,):
        return False
    if _is_under(env, RGBImgObsWrapper, RGBImgPartialObsWrapper, SymbolicObsWrapper):
        return False
    task: Any = env.unwrapped
    side = env.get_wrapper_attr("agent_view_size")
    return not image_shape(space) or space.shape[:2] in ((side, side), (task.width, task.height))


def _is_under(env: gym.Env, *wrapper_classes: type) -> bool:
    return any(isinstance(layer, wrapper_classes) for layer in layers(env))
