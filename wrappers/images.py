"""Wrappers that change the picture. None returns an array that a later step overwrites."""

from collections import deque
from typing import Any

import cv2
import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from mario_a3c.wrappers.base import Options, Reset, Step, check_count

# nes-py's gray is (77 R + 150 G + 29 B) >> 8. The offset turns OpenCV's rounding into that floor.
_LUMA = np.array([[77, 150, 29, -127.5]]) / 256


def image_shape(env: gym.Env) -> tuple[int, ...]:
    """Return the shape of its observations, which must be uint8 [H, W] or [H, W, C]."""
    space = env.observation_space
    if not (
        isinstance(space, gym.spaces.Box) and space.dtype == np.uint8 and len(space.shape) in (2, 3)
    ):
        raise ValueError(f"observations must be uint8 images, not {space}")
    return space.shape


def image_space(*shape: int) -> gym.spaces.Box:
    return gym.spaces.Box(0, 255, shape, np.uint8)


class Crop(gym.ObservationWrapper, RecordConstructorArgs):
    """Cut so many pixels from each side of [H, W] or [H, W, C]."""

    def __init__(
        self, env: gym.Env, top: int = 0, bottom: int = 0, left: int = 0, right: int = 0
    ) -> None:
        margins = {"top": top, "bottom": bottom, "left": left, "right": right}
        RecordConstructorArgs.__init__(self, top=top, bottom=bottom, left=left, right=right)
        gym.ObservationWrapper.__init__(self, env)
        for side, margin in margins.items():
            check_count(side, margin, 0)
        height, width, *channels = image_shape(env)
        if top + bottom >= height or left + right >= width:
            raise ValueError(f"cropping {margins} leaves nothing of a {height}x{width} image")
        self._kept = np.s_[top : height - bottom, left : width - right]
        self.observation_space = image_space(height - top - bottom, width - left - right, *channels)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return observation[self._kept].copy()


class Grayscale(gym.ObservationWrapper, RecordConstructorArgs):
    """Turn RGB [H, W, 3] into [H, W], with exactly the gray levels that the emulators give."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        shape = image_shape(env)
        if shape[2:] != (3,):
            raise ValueError(f"Grayscale needs RGB images, not shape {shape}")
        self.observation_space = image_space(*shape[:2])

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return cv2.transform(observation, _LUMA)


def resize_passes(height: int, width: int, size: int) -> list[tuple[tuple[int, int], int]]:
    """Return the (width, height) and the OpenCV filter of each pass that `Resize` makes."""
    passes = []
    while height % 2 == 0 and width % 2 == 0 and min(height, width) >= 4 * size:
        height //= 2
        width //= 2
        passes.append(((width, height), cv2.INTER_AREA))
    side = size
    while 2 * side <= max(height, width):
        side *= 2
    # The exact filter gives the same bytes on every processor, as saved agents expect.
    passes.append(((side, side), cv2.INTER_LINEAR_EXACT))
    while side > size:
        side //= 2
        passes.append(((side, side), cv2.INTER_AREA))
    return passes


class Resize(gym.ObservationWrapper, RecordConstructorArgs):
    """Scale [H, W] to [size, size], keeping any channels. Every source pixel counts.

    OpenCV's area filter would do that, but it is quick only when it halves. So this takes three
    stages: halve a large image; scale linearly, by less than two, to `size` times a power of two;
    and halve down to `size`.
    """

    def __init__(self, env: gym.Env, size: int = 42) -> None:
        RecordConstructorArgs.__init__(self, size=size)
        gym.ObservationWrapper.__init__(self, env)
        check_count("size", size, 1)
        height, width, *channels = image_shape(env)
        self._shape = (size, size, *channels)
        self.observation_space = image_space(*self._shape)
        self._passes = resize_passes(height, width, size)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        for size, interpolation in self._passes:
            observation = cv2.resize(observation, size, interpolation=interpolation)
        return observation.reshape(self._shape)


class FrameStack(gym.Wrapper, RecordConstructorArgs):
    """Show the last few frames, newest last: [H, W] becomes [H, W, frames].

    With C channels it is [H, W, frames * C]. A reset fills the stack with the first frame.
    """

    def __init__(self, env: gym.Env, frames: int = 4) -> None:
        RecordConstructorArgs.__init__(self, frames=frames)
        gym.Wrapper.__init__(self, env)
        check_count("frames", frames, 1)
        height, width, *channels = image_shape(env)
        self._count = frames
        self._frames: deque[np.ndarray] = deque(maxlen=frames)
        channels_per_frame = channels[0] if channels else 1
        self._shape = (height, width, frames * channels_per_frame)
        self.observation_space = image_space(*self._shape)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        frame, info = self.env.reset(seed=seed, options=options)
        return self._push(frame, self._count), info

    def step(self, action: Any) -> Step:
        frame, reward, terminated, truncated, info = self.env.step(action)
        return self._push(frame, 1), reward, terminated, truncated, info

    def go_on_from(self, observation: np.ndarray) -> None:
        """Take an earlier observation as the latest, for a game that has been put back there."""
        self._frames.extend(part.copy() for part in np.dsplit(observation, self._count))

    def _push(self, frame: np.ndarray, times: int) -> np.ndarray:
        # A copy, because nes-py returns one live array for every frame.
        self._frames.extend([frame.copy()] * times)
        return cv2.merge(list(self._frames)).reshape(self._shape)
