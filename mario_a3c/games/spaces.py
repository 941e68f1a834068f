"""Brings any environment's observations and actions into the few forms that the agent knows.

Observations become gray images or flat vectors. Actions become the numbers from 0, or flat
vectors from -1 to 1.
"""

import functools
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import RecordConstructorArgs

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.contract import DIM, Contract, image_shape
from mario_a3c.games.finite import FiniteGuard

MAX_ACTIONS, MAX_VECTOR = 4096, 16_384
PLANE_UNIT = 128  # the level that means 1 in a plane

_NO_BOUND = 1e30  # many games write float32's largest number for infinity


@dataclass(frozen=True)
class Spaces:
    """All that the networks need to know of an environment."""

    shape: tuple[int, ...]  # of an observation: (height, width, frames) of uint8, or (numbers,)
    action_size: int
    continuous: bool = False
    action_names: tuple[str, ...] = field(default=(), compare=False)
    planes: bool = False  # the channels are planes whose values have fixed meanings, not frames

    @classmethod
    def of(cls, env: gym.Env) -> "Spaces":
        size = gym.spaces.flatdim(env.action_space)
        names, shape = _attribute(env, "action_names", ()), env.observation_space.shape or ()
        names = tuple(map(str, names if len(names) == size else range(size)))
        planes = len(shape) == 3 and _attribute(env, "shows_tiles", False)
        return cls(shape, size, isinstance(env.action_space, Box), names, planes)

    @property
    def vector_size(self) -> int:
        """0 for frames."""
        return self.shape[0] if len(self.shape) == 1 else 0

    @property
    def kind(self) -> str:
        return "numbers" if self.vector_size else "tiles" if self.planes else "pixels"

    def __str__(self) -> str:
        sees = f"{'x'.join(map(str, self.shape))} {self.kind}"
        return f"{sees} and {self.action_size} {'continuous ' * self.continuous}actions"


def shows_images(env: gym.Env) -> bool:
    """For an environment that has been adapted."""
    return env.observation_space.dtype == np.uint8


def adapted(env: gym.Env, name: str, float_images: bool) -> gym.Env:
    """Frames that have been through `make_env` once are left as they are."""
    if float_images and _shows_float_images(env):
        env = _Levels(FiniteGuard(Contract(env, name)), name)
    has_frames = is_preprocessed(env) and shows_images(env)
    has_frames = has_frames and len(env.observation_space.shape or ()) == 3
    env = _adapt_actions(Contract(env, name, has_frames), name)
    if has_frames:
        return FiniteGuard(env)
    if shape := image_shape(env.observation_space):
        env = _Picture(FiniteGuard(env))
        return wrappers.Grayscale(env) if len(shape) == 3 else env
    return FiniteGuard(_Flat(env, name))


def _shows_float_images(env: gym.Env) -> bool:
    """A picture stays one on any scale. Another table of floats must look like a picture."""
    space = env.observation_space
    if not isinstance(space, Box) or space.dtype.kind != "f" or len(space.shape) not in (2, 3):
        return False
    has_shape = image_shape(Box(0, 255, space.shape, np.uint8)) is not None
    if is_preprocessed(env):
        return has_shape or len(space.shape) == 3
    has_usual_bounds = (space.low.min(), space.high.max()) in ((0, 1), (0, 255))
    return has_shape and (has_usual_bounds or bool(image_shape(env.unwrapped.observation_space)))


def is_preprocessed(env: gym.Env) -> bool:
    return _attribute(env, "is_preprocessed", False)


def _attribute(env: gym.Env, name: str, default: Any) -> Any:
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else default


def _leaves(space: gym.Space, path: str = "") -> Iterator[tuple[str, gym.Space]]:
    if not isinstance(space, gym.spaces.Dict | gym.spaces.Tuple):
        yield path, space
        return
    for key in space.spaces if isinstance(space, gym.spaces.Dict) else range(len(space)):
        yield from _leaves(space[key], f"{path}[{key!r}]")  # type: ignore[index]


def _flat_size(space: gym.Space, name: str) -> int:
    sizes = {}
    for path, leaf in _leaves(space):
        try:
            sizes[path] = gym.spaces.flatdim(leaf)
        except (NotImplementedError, ValueError) as error:
            raise InputError(
                f"{name}'s {type(leaf).__name__} observations{path} are not a fixed number of "
                "values; wrap it so that they are a Box"
            ) from error
    if not 0 < (size := sum(sizes.values())) <= MAX_VECTOR:
        largest = max(sizes, key=sizes.__getitem__, default="")
        where = f", {sizes[largest]:,} of them in {largest}" if largest else ""
        raise InputError(
            f"{name}'s observations have {size:,} values{where}; wrap it so that they are at "
            f"most {MAX_VECTOR:,}, or a uint8 image with 1 or 3 channels"
        )
    return size


def _adapt_actions(env: gym.Env, name: str) -> gym.Env:
    space = env.action_space
    is_continuous = isinstance(space, Box) and space.dtype.kind == "f"
    if not is_continuous and not isinstance(space, Discrete):
        keys = f" ({', '.join(map(repr, space))})" if isinstance(space, gym.spaces.Dict) else ""
        raise InputError(
            f"{name} has {type(space).__name__} actions{keys}; wrap it so that they are Discrete, "
            "or a Box of floats"
        )
    if not 0 < gym.spaces.flatdim(space) <= MAX_ACTIONS:
        raise InputError(f"{name} must have 1 to {MAX_ACTIONS:,} actions; wrap it to offer fewer")
    if isinstance(space, Discrete) and (start := int(space.start)):
        shift = functools.partial(operator.add, start)
        return gym.wrappers.TransformAction(env, shift, Discrete(space.n))
    return _UnitActions(env) if is_continuous else env


class _Levels(gym.ObservationWrapper, RecordConstructorArgs):
    """Spread a picture of floats, from its lowest bound to its highest, over 256 levels."""

    def __init__(self, env: gym.Env, name: str) -> None:
        RecordConstructorArgs.__init__(self, name=name)
        gym.ObservationWrapper.__init__(self, env)
        space = env.observation_space
        assert isinstance(space, Box)
        self._name, self._low, self._high = name, float(space.low.min()), float(space.high.max())
        if not 0 < self._high - self._low < _NO_BOUND:
            raise InputError(
                f"{name} shows pictures of floats with no bounds; give observation_space their "
                "lowest and highest value, or add --no-float-images to take them for a vector"
            )
        self.observation_space, self._is_checked = Box(0, 255, space.shape, np.uint8), False

    def observation(self, observation: np.ndarray) -> np.ndarray:
        if not self._is_checked and observation.any():
            self._check(float(observation.min()), float(observation.max()))
        levels = (observation.astype(np.float32) - self._low) * (255 / (self._high - self._low))
        return np.clip(np.rint(levels), 0, 255).astype(np.uint8)

    def _check(self, least: float, most: float) -> None:
        """With the wrong bounds, every picture would be all black or all white."""
        slack = (self._high - self._low) / 2
        if least < self._low - slack or most > self._high + slack or most <= 1 < DIM <= self._high:
            raise InputError(
                f"{self._name}: its observation_space says {self._low:g} to {self._high:g}, and "
                f"a picture goes from {least:g} to {most:g}"
            )
        self._is_checked = True


class _Picture(gym.ObservationWrapper, RecordConstructorArgs):
    """Channels go last, and a board of small codes is spread over all the gray levels."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        space = env.observation_space
        shape = image_shape(space)
        assert isinstance(space, Box) and shape
        self._shape, self._moves_channels = shape, len(shape) == 3 and shape != space.shape
        self._high = high if 0 < (high := int(space.high.max())) < DIM else 255
        self.observation_space = Box(0, 255, shape, np.uint8)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        image = np.moveaxis(observation, 0, -1) if self._moves_channels else observation
        if self._high < 255:
            image = np.minimum(image, self._high) * np.uint8(255 // self._high)
        return np.ascontiguousarray(image).reshape(self._shape)


class _Flat(gym.ObservationWrapper, RecordConstructorArgs):
    """Dicts and tuples are joined, and a discrete value becomes one-hot."""

    def __init__(self, env: gym.Env, name: str) -> None:
        RecordConstructorArgs.__init__(self, name=name)
        gym.ObservationWrapper.__init__(self, env)
        self._space, self._is_box = env.observation_space, isinstance(env.observation_space, Box)
        self.observation_space = Box(-np.inf, np.inf, (_flat_size(self._space, name),), np.float32)

    def observation(self, observation: Any) -> np.ndarray:
        values = observation if self._is_box else gym.spaces.flatten(self._space, observation)
        return np.array(values, np.float32).ravel()


class _UnitActions(gym.ActionWrapper, RecordConstructorArgs):
    """Stretch -1 to 1 over each action's bounds. An action that lacks a bound is not stretched."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ActionWrapper.__init__(self, env)
        space = env.action_space
        assert isinstance(space, Box)
        self._space = space
        is_bounded = np.maximum(-space.low, space.high) < min(
            _NO_BOUND, float(np.finfo(space.dtype).max)
        )
        middle = np.clip(0, space.low + 1, space.high - 1)
        low = np.where(is_bounded, space.low, middle - 1)
        high = np.where(is_bounded, space.high, middle + 1)
        self._middle, self._reach = low / 2 + high / 2, high / 2 - low / 2
        self.action_space = Box(-1, 1, (space.low.size,), np.float32)

    def action(self, action: np.ndarray) -> np.ndarray:
        space = self._space
        stretched = self._middle + self._reach * np.reshape(action, space.shape)
        return np.asarray(np.minimum(np.maximum(stretched, space.low), space.high), space.dtype)
