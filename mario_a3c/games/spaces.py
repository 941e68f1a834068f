"""Brings any environment's observations and actions into the few forms that the agent knows.

Observations become gray images or flat vectors. Actions become the numbers from 0, or flat
vectors from -1 to 1.
"""

from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.finite import FiniteGuard

MAX_ACTIONS, MAX_VECTOR = 4096, 16_384

_SMALLEST_IMAGE = 14  # anything smaller is a board, whose cells resizing would only blur
_CHANNELS = (1, 3)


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
        names = env.get_wrapper_attr("action_names") if env.has_wrapper_attr("action_names") else ()
        names = tuple(map(str, names if len(names) == size else range(size)))
        return cls(
            env.observation_space.shape or (), size, isinstance(env.action_space, Box), names
        )

    @property
    def vector_size(self) -> int:
        """0 for frames."""
        return self.shape[0] if len(self.shape) == 1 else 0

    def __str__(self) -> str:
        kind = "numbers" if self.vector_size else "tiles" if self.planes else "images"
        sees = f"{'x'.join(map(str, self.shape))} {kind}"
        return f"{sees} and {self.action_size} {'continuous ' * self.continuous}actions"


def shows_images(env: gym.Env) -> bool:
    """For an environment that has been adapted."""
    return env.observation_space.dtype == np.uint8


def adapted(env: gym.Env, name: str, is_preprocessed: bool = False) -> gym.Env:
    """Frames that have been through `make_env` once are left as they are."""
    env = _adapt_actions(env, name)
    if is_preprocessed and shows_images(env) and len(env.observation_space.shape or ()) == 3:
        return FiniteGuard(env)
    if (image := _as_image(FiniteGuard(env))) is not None:
        return image
    return FiniteGuard(_Flat(env, name))


def _adapt_actions(env: gym.Env, name: str) -> gym.Env:
    space = env.action_space
    is_continuous = isinstance(space, Box) and space.dtype.kind == "f"
    if not is_continuous and not isinstance(space, Discrete):
        raise InputError(
            f"{name} has {type(space).__name__} actions; wrap it so that they are Discrete, "
            "or a Box of floats"
        )
    if not 0 < gym.spaces.flatdim(space) <= MAX_ACTIONS:
        raise InputError(f"{name} must have 1 to {MAX_ACTIONS:,} actions; wrap it to offer fewer")
    if isinstance(space, Discrete) and (start := int(space.start)):
        return gym.wrappers.TransformAction(env, lambda action: action + start, Discrete(space.n))
    return _UnitActions(env) if is_continuous else env


def _as_image(env: gym.Env) -> gym.Env | None:
    space = env.observation_space
    if not isinstance(space, Box) or space.dtype != np.uint8 or len(space.shape) not in (2, 3):
        return None
    shape, arrange = space.shape, None
    if len(shape) == 3 and shape[2] not in _CHANNELS and shape[0] in _CHANNELS:
        shape, arrange = (*shape[1:], shape[0]), lambda image: np.dstack(image)
    if shape[2:] == (1,):
        shape, arrange = shape[:2], np.squeeze
    if min(shape[:2]) < _SMALLEST_IMAGE or shape[2:] not in ((), (3,)):
        return None
    if arrange:
        env = gym.wrappers.TransformObservation(env, arrange, Box(0, 255, shape, np.uint8))
    return wrappers.Grayscale(env) if len(shape) == 3 else env


class _Flat(gym.ObservationWrapper):
    """Dicts and tuples are joined, and a discrete value becomes one-hot."""

    def __init__(self, env: gym.Env, name: str) -> None:
        super().__init__(env)
        self._space = env.observation_space
        try:
            size = gym.spaces.flatdim(self._space)
        except (NotImplementedError, ValueError) as error:
            raise InputError(
                f"{name}'s {type(self._space).__name__} observations are not a fixed number of "
                "values; wrap it so that they are a Box"
            ) from error
        if not 0 < size <= MAX_VECTOR:
            raise InputError(
                f"{name}'s observations have {size:,} values; wrap it so that they are at most "
                f"{MAX_VECTOR:,}, or a uint8 image with 1 or 3 channels"
            )
        self._is_box = isinstance(self._space, Box)
        self.observation_space = Box(-np.inf, np.inf, (size,), np.float32)

    def observation(self, observation: Any) -> np.ndarray:
        values = observation if self._is_box else gym.spaces.flatten(self._space, observation)
        return np.array(values, np.float32).ravel()


class _UnitActions(gym.ActionWrapper):
    """Stretch -1 to 1 over each action's bounds. An action that lacks a bound is not stretched."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        space = env.action_space
        assert isinstance(space, Box)
        self._space = space
        is_bounded = np.isfinite(space.low) & np.isfinite(space.high)
        middle = np.clip(0, space.low + 1, space.high - 1)
        low = np.where(is_bounded, space.low, middle - 1)
        high = np.where(is_bounded, space.high, middle + 1)
        self._middle, self._reach = low / 2 + high / 2, high / 2 - low / 2
        self.action_space = Box(-1, 1, (space.low.size,), np.float32)

    def action(self, action: np.ndarray) -> np.ndarray:
        space = self._space
        stretched = self._middle + self._reach * np.reshape(action, space.shape)
        return np.asarray(np.minimum(np.maximum(stretched, space.low), space.high), space.dtype)
