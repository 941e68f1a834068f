"""Distractions that fill the top of the picture, and that no action changes.

They test whether curiosity is trapped by what it can never predict (Pathak et al. 2017).
"""

import functools

import cv2
import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from mario_a3c.wrappers.base import Options, Reset, check_share
from mario_a3c.wrappers.images import image_shape, image_space

# The video's picture of clouds.
_SIDE = 512  # pixels
_BLUR = 2.0  # pixels
_CONTRAST = 50  # the standard deviation of its gray levels
# How the window moves over it.
_TOP_SPEED = 3  # pixels a step
_TURN_CHANCE = 0.15  # on each step
_REST_CHANCE = 1 / 3  # on each turn


class Static:
    """One episode's noise: new random pixels on every step."""

    def __init__(self, shape: tuple[int, ...], generator: np.random.Generator) -> None:
        self._shape = shape
        self._generator = generator

    def next_frame(self) -> np.ndarray:
        """Return uint8 pixels, of the shape that it was given."""
        return self._generator.integers(256, size=self._shape, dtype=np.uint8)


class Video(Static):
    """One episode's noise: a window that pans over clouds, and at times turns or rests."""

    def __init__(self, shape: tuple[int, ...], generator: np.random.Generator) -> None:
        super().__init__(shape, generator)
        self._corner = generator.integers(_SIDE, size=2)
        self._turn()

    def next_frame(self) -> np.ndarray:
        if self._generator.random() < _TURN_CHANCE:
            self._turn()
        self._corner = (self._corner + self._velocity) % _SIDE
        top, left = self._corner.tolist()
        height, width, *channels = self._shape
        window = _clouds(height, width)[top : top + height, left : left + width]
        return window[..., None].repeat(channels[0], -1) if channels else window

    def _turn(self) -> None:
        self._velocity = self._generator.integers(-_TOP_SPEED, _TOP_SPEED + 1, size=2)
        if self._generator.random() < _REST_CHANCE:
            self._velocity[:] = 0


@functools.cache
def _clouds(height: int, width: int) -> np.ndarray:
    """Return blurred noise that wraps around, padded so that a window of this size always fits."""
    grain = np.random.default_rng(0).normal(size=(_SIDE, _SIDE))
    # Blurring four copies and keeping the middle makes opposite edges match.
    blurred = cv2.GaussianBlur(np.tile(grain, (2, 2)), (0, 0), _BLUR)
    tile = blurred[_SIDE // 2 : -_SIDE // 2, _SIDE // 2 : -_SIDE // 2]
    levels = np.clip(128 + _CONTRAST * tile / tile.std(), 0, 255).astype(np.uint8)
    return np.pad(levels, ((0, height), (0, width)), "wrap")


class StaticNoise(gym.ObservationWrapper, RecordConstructorArgs):
    """Fill this share of the rows, from the top, with new static on every step."""

    source: type[Static] = Static

    def __init__(self, env: gym.Env, share: float = 0.4) -> None:
        RecordConstructorArgs.__init__(self, share=share)
        gym.ObservationWrapper.__init__(self, env)
        check_share("share", share)
        height, *rest = image_shape(env)
        self._shape = (round(share * height), *rest)
        self.observation_space = image_space(height, *rest)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        self._noise = self.source(self._shape, self.np_random)
        return self.observation(observation), info

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return np.concatenate([self._noise.next_frame(), observation[self._shape[0] :]])


class VideoNoise(StaticNoise):
    """Fill this share of the rows, from the top, with a picture that moves by itself."""

    source = Video


NOISES = {"static": StaticNoise, "video": VideoNoise}
