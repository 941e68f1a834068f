"""Holds an environment to Gymnasium's contract: converts what is clear, and refuses the rest."""

import inspect
import reprlib
from collections.abc import Mapping
from typing import Any, NoReturn

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.errors import InputError, describe_error
from mario_a3c.terminal import warn
from mario_a3c.wrappers.base import Options, Reset, Step

DIM = 64  # an image whose highest value is below this is a board of codes, and is brightened

_BLACK = 16
_SMALLEST_IMAGE = 14  # anything smaller is a board, whose cells resizing would only blur
_CHANNELS = (1, 3)
_SMALL_SEEDS = 2**31  # what every generator takes
_OLD_API = "that is the old Gym API, which the shimmy package can convert"

_warned: set[str] = set()


class Contract(gym.Wrapper, RecordConstructorArgs):
    """What is costly to check is checked on the first reset and step alone."""

    def __init__(self, env: gym.Env, name: str, has_frames: bool = False) -> None:
        RecordConstructorArgs.__init__(self, name=name, has_frames=has_frames)
        gym.Wrapper.__init__(self, env)
        self._name, self._unchecked = name, 2
        space = env.observation_space
        self._box = space if isinstance(space, gym.spaces.Box) else None
        self._shows_images = image_shape(space) is not None or has_frames
        try:
            inspect.signature(env.unwrapped.reset).bind(seed=0, options=None)
        except TypeError:
            self._refuse(f"reset must take seed and options; without them, {_OLD_API}")

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        try:
            result: Any = self.env.reset(seed=seed, options=options)
        except Exception:
            # Cutting every seed down would change the scores of the games that take large ones.
            if seed is None or seed < _SMALL_SEEDS:
                raise
            result = self.env.reset(seed=seed % _SMALL_SEEDS, options=options)
        if not (isinstance(result, tuple | list) and len(result) == 2 and _is_info(result[1])):
            self._refuse(f"reset must return (observation, info); if it has no info, {_OLD_API}")
        return self._observation(result[0]), result[1] or {}

    def step(self, action: Any) -> Step:
        result: Any = self.env.step(action)
        if not (isinstance(result, tuple | list) and len(result) == 5 and _is_info(result[4])):
            self._refuse(
                "step must return (observation, reward, terminated, truncated, info), the last a "
                f"dict; if it returns four values, {_OLD_API}"
            )
        observation, reward, terminated, truncated, info = result
        return (
            self._observation(observation),
            self._number("reward", reward),
            bool(self._number("terminated", terminated)),
            bool(self._number("truncated", truncated)),
            info or {},
        )

    def _refuse(self, problem: str) -> NoReturn:
        raise InputError(f"{self._name}: {problem}") from None

    def _number(self, name: str, value: Any) -> float:
        try:
            return float(value if isinstance(value, float | int) else np.asarray(value).item())
        except (TypeError, ValueError, OverflowError):
            self._refuse(f"{name} must be one number, not {_brief(value)}")

    def _observation(self, observation: Any) -> Any:
        is_first, self._unchecked = self._unchecked > 0, self._unchecked - 1
        if self._box is not None:
            return self._array(observation, self._box, is_first)
        if is_first:
            space = self.observation_space
            try:
                size = np.asarray(gym.spaces.flatten(space, observation)).size
                if size != (declared := gym.spaces.flatdim(space)):
                    raise ValueError(f"it has {size} values, not {declared}")
                if isinstance(space, gym.spaces.Discrete) and int(observation) not in space:
                    raise ValueError("it is out of range")
            except (TypeError, ValueError, LookupError, AssertionError) as error:
                self._refuse(
                    f"the observation {_brief(observation)} does not fit its observation_space "
                    f"({describe_error(error)})"
                )
        return observation

    def _array(self, observation: Any, space: gym.spaces.Box, is_first: bool) -> np.ndarray:
        try:
            array = np.asarray(observation)
        except ValueError:  # ragged
            array = np.asarray(None)
        if array.dtype.kind not in "biuf":
            self._refuse(f"an observation must be an array of numbers, not {_brief(observation)}")
        if array.shape != space.shape:
            if array.squeeze().shape != space.low.squeeze().shape:
                self._refuse(
                    f"an observation has the shape {array.shape}, and its observation_space "
                    f"says {space.shape}"
                )
            array = array.reshape(space.shape)
        if not self._shows_images or not (array.dtype == np.uint8 or np.isfinite(array).all()):
            return array
        if is_first or array.dtype != np.uint8:
            self._check_levels(array, int(space.high.max()), is_first)
        return array if array.dtype == np.uint8 else np.rint(array).astype(np.uint8)

    def _check_levels(self, image: np.ndarray, high: int, is_first: bool) -> None:
        least, most = float(image.min()), float(image.max())
        is_unit = is_first and image.dtype.kind == "f" and 0 < most <= 1 < high
        if least < 0 or most > (high if high < DIM else 255) or is_unit:
            self._refuse(
                f"its observation_space says uint8 from 0 to {high}, and an observation is "
                f"{image.dtype} from {least:g} to {most:g}"
            )
        if is_first and 0 < most < _BLACK and high >= DIM and self._name not in _warned:
            _warned.add(self._name)
            warn(
                f"{self._name}: its first pictures reach only {most:g} of {high}, which is nearly "
                "black; if they stay so, give observation_space their true highest value"
            )


def image_shape(space: gym.Space) -> tuple[int, ...] | None:
    """Return (height, width) or (height, width, 3), if that is what these observations show."""
    if not isinstance(space, gym.spaces.Box) or space.dtype != np.uint8:
        return None
    shape = space.shape
    if len(shape) == 3 and shape[2] not in _CHANNELS and shape[0] in _CHANNELS:
        shape = (*shape[1:], shape[0])
    shape = shape[:2] if shape[2:] == (1,) else shape
    is_picture = len(shape) >= 2 and min(shape[:2]) >= _SMALLEST_IMAGE and shape[2:] in ((), (3,))
    return shape if is_picture else None


def _is_info(value: Any) -> bool:
    return value is None or isinstance(value, Mapping)


def _brief(value: Any) -> str:
    return " ".join(reprlib.repr(value).split())
