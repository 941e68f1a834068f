"""The wrappers from which `spaces.adapted` picks, to convert observations and actions."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.errors import InputError
from mario_a3c.games.contract import CODES_BELOW, image_shape

_NO_BOUND = 1e30  # a larger bound means none: many games write float32's largest for infinity


class FloatsToLevels(gym.ObservationWrapper, RecordConstructorArgs):
    """Spread a picture of floats, from its lowest bound to its highest, over uint8's levels."""

    def __init__(self, env: gym.Env, name: str) -> None:
        RecordConstructorArgs.__init__(self, name=name)
        gym.ObservationWrapper.__init__(self, env)
        space = env.observation_space
        assert isinstance(space, Box)
        self._name = name
        self._low = float(space.low.min())
        self._high = float(space.high.max())
        if not 0 < self._high - self._low < _NO_BOUND:
            raise InputError(
                f"{name} shows pictures of floats with no bounds; give observation_space their "
                "lowest and highest value, or add --no-float-images to take them for a vector"
            )
        self.observation_space = Box(0, 255, space.shape, np.uint8)
        self._is_checked = False

    def observation(self, observation: np.ndarray) -> np.ndarray:
        if not self._is_checked and observation.any():
            self._check_bounds(float(observation.min()), float(observation.max()))
            self._is_checked = True
        levels = (observation.astype(np.float32) - self._low) * (255 / (self._high - self._low))
        return np.clip(np.rint(levels), 0, 255).astype(np.uint8)

    def _check_bounds(self, least: float, most: float) -> None:
        """With the wrong bounds, every picture would be all black or all white."""
        slack = (self._high - self._low) / 2
        is_far_outside = least < self._low - slack or most > self._high + slack
        is_on_unit_scale = most <= 1 and self._high >= CODES_BELOW
        if is_far_outside or is_on_unit_scale:
            raise InputError(
                f"{self._name}: its observation_space says {self._low:g} to {self._high:g}, and "
                f"a picture goes from {least:g} to {most:g}"
            )


class StandardImage(gym.ObservationWrapper, RecordConstructorArgs):
    """Show uint8 [H, W] or [H, W, 3]. A board of small codes is spread over all gray levels."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        space = env.observation_space
        shape = image_shape(space)
        assert isinstance(space, Box) and shape
        self._shape = shape
        self._has_channels_first = len(shape) == 3 and shape != space.shape
        self._high = int(space.high.max())
        self.observation_space = Box(0, 255, shape, np.uint8)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        image = np.moveaxis(observation, 0, -1) if self._has_channels_first else observation
        if 0 < self._high < CODES_BELOW:
            image = np.minimum(image, self._high) * np.uint8(255 // self._high)
        return np.ascontiguousarray(image).reshape(self._shape)


class FlatVector(gym.ObservationWrapper, RecordConstructorArgs):
    """Show float32 [size]. Dicts and tuples are joined, and a discrete value becomes one-hot."""

    def __init__(self, env: gym.Env, size: int) -> None:
        RecordConstructorArgs.__init__(self, size=size)
        gym.ObservationWrapper.__init__(self, env)
        self._space = env.observation_space
        self._is_box = isinstance(self._space, Box)
        self.observation_space = Box(-np.inf, np.inf, (size,), np.float32)

    def observation(self, observation: Any) -> np.ndarray:
        values = observation if self._is_box else gym.spaces.flatten(self._space, observation)
        return np.array(values, np.float32).ravel()


class UnitActions(gym.ActionWrapper, RecordConstructorArgs):
    """Take a flat vector from -1 to 1, and stretch it over each action's bounds.

    An action that lacks a bound gets a range of width 2, as near to zero as it can be.
    """

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ActionWrapper.__init__(self, env)
        space = env.action_space
        assert isinstance(space, Box)
        self._space = space
        no_bound = min(_NO_BOUND, float(np.finfo(space.dtype).max))
        is_bounded = np.maximum(-space.low, space.high) < no_bound
        near_zero = np.clip(0, space.low + 1, space.high - 1)
        low = np.where(is_bounded, space.low, near_zero - 1)
        high = np.where(is_bounded, space.high, near_zero + 1)
        # Halving first keeps large bounds from overflowing.
        self._middle = low / 2 + high / 2
        self._reach = high / 2 - low / 2
        self.action_space = Box(-1, 1, (space.low.size,), np.float32)

    def action(self, action: np.ndarray) -> np.ndarray:
        space = self._space
        stretched = self._middle + self._reach * np.reshape(action, space.shape)
        within_bounds = np.minimum(np.maximum(stretched, space.low), space.high)
        return np.asarray(within_bounds, space.dtype)
