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

CODES_BELOW = 64  # an image whose declared highest value is below this is a board of codes

_BLACK = 16  # a person sees no level below this
_SMALLEST_IMAGE = 14  # anything smaller is a board, whose cells resizing would only blur
_CHANNELS = (1, 3)
_FULL_CHECKS = 2  # costly checks are made on the first reset and the first step alone
_OLD_API = "that is the old Gym API, which the shimmy package can convert"

_warned_of_darkness: set[str] = set()


class Contract(gym.Wrapper, RecordConstructorArgs):
    """Gives observations of the declared shape, a float reward, two bools and an `info`.

    Args:
        name: what errors call the environment.
        has_frames: whether it shows stacked frames or planes, which are checked as images are.
    """

    def __init__(self, env: gym.Env, name: str, has_frames: bool = False) -> None:
        RecordConstructorArgs.__init__(self, name=name, has_frames=has_frames)
        gym.Wrapper.__init__(self, env)
        self._name = name
        self._observations_seen = 0
        space = env.observation_space
        self._box = space if isinstance(space, gym.spaces.Box) else None
        self._shows_images = has_frames or image_shape(space) is not None
        try:
            inspect.signature(env.unwrapped.reset).bind(seed=0, options=None)
        except TypeError:
            self._refuse(f"reset must take seed and options; without them, {_OLD_API}")

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        result: Any = self.env.reset(seed=seed, options=options)
        if not _ends_in_info(result, length=2):
            self._refuse(f"reset must return (observation, info); if it has no info, {_OLD_API}")
        observation, info = result
        return self._observation(observation), info or {}

    def step(self, action: Any) -> Step:
        result: Any = self.env.step(action)
        if not _ends_in_info(result, length=5):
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
        check_fully = self._observations_seen < _FULL_CHECKS
        self._observations_seen += 1
        if self._box is None:
            if check_fully:
                self._check_flattens(observation)
            return observation
        array = self._as_array(observation, self._box)
        if self._shows_images:
            return self._as_image(array, self._box, check_fully)
        return array

    def _check_flattens(self, observation: Any) -> None:
        space = self.observation_space
        try:
            size = np.asarray(gym.spaces.flatten(space, observation)).size
            declared_size = gym.spaces.flatdim(space)
            if size != declared_size:
                raise ValueError(f"it has {size} values, not {declared_size}")
            if isinstance(space, gym.spaces.Discrete) and int(observation) not in space:
                raise ValueError("it is out of range")
        except (TypeError, ValueError, LookupError, AssertionError) as error:
            self._refuse(
                f"the observation {_brief(observation)} does not fit its observation_space "
                f"({describe_error(error)})"
            )

    def _as_array(self, observation: Any, space: gym.spaces.Box) -> np.ndarray:
        """Axes of length 1 may be missing or extra."""
        try:
            array = np.asarray(observation)
            has_numbers = array.dtype.kind in "biuf"
        except ValueError:  # its rows differ in length
            has_numbers = False
        if not has_numbers:
            self._refuse(f"an observation must be an array of numbers, not {_brief(observation)}")
        if array.shape == space.shape:
            return array
        if array.squeeze().shape != space.low.squeeze().shape:
            self._refuse(
                f"an observation has the shape {array.shape}, and its observation_space "
                f"says {space.shape}"
            )
        return array.reshape(space.shape)

    def _as_image(self, array: np.ndarray, space: gym.spaces.Box, check_fully: bool) -> np.ndarray:
        if array.dtype == np.uint8:
            if check_fully:
                self._check_levels(array, space, check_fully)
            return array
        if not np.isfinite(array).all():
            return array  # for `FiniteGuard`, which cuts the episode
        self._check_levels(array, space, check_fully)
        return np.rint(array).astype(np.uint8)

    def _check_levels(self, image: np.ndarray, space: gym.spaces.Box, check_fully: bool) -> None:
        high = int(space.high.max())
        is_board = high < CODES_BELOW
        least = float(image.min())
        most = float(image.max())
        is_out_of_range = least < 0 or most > (high if is_board else 255)
        is_on_unit_scale = image.dtype.kind == "f" and 0 < most <= 1 and high > 1
        if is_out_of_range or (check_fully and is_on_unit_scale):
            self._refuse(
                f"its observation_space says uint8 from 0 to {high}, and an observation is "
                f"{image.dtype} from {least:g} to {most:g}"
            )
        is_dark = not is_board and 0 < most < _BLACK
        if check_fully and is_dark and self._name not in _warned_of_darkness:
            _warned_of_darkness.add(self._name)
            warn(
                f"{self._name}: its first pictures reach only {most:g} of {high}, which is nearly "
                "black; if they stay so, give observation_space their true highest value"
            )


def image_shape(space: gym.Space) -> tuple[int, ...] | None:
    """Return (height, width) or (height, width, 3) if these observations are images, or None."""
    if not isinstance(space, gym.spaces.Box) or space.dtype != np.uint8:
        return None
    shape = space.shape
    has_channels_first = len(shape) == 3 and shape[0] in _CHANNELS and shape[2] not in _CHANNELS
    if has_channels_first:
        shape = (*shape[1:], shape[0])
    if shape[2:] == (1,):
        shape = shape[:2]
    is_gray_or_rgb = len(shape) == 2 or shape[2:] == (3,)
    return shape if is_gray_or_rgb and min(shape[:2]) >= _SMALLEST_IMAGE else None


def _ends_in_info(result: Any, length: int) -> bool:
    if not isinstance(result, tuple | list) or len(result) != length:
        return False
    return result[-1] is None or isinstance(result[-1], Mapping)


def _brief(value: Any) -> str:
    return " ".join(reprlib.repr(value).split())
