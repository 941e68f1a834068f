"""Finds the pixels that never hold still, whatever the agent does, and blanks them."""

import functools

import numpy as np

from mario_a3c.curiosity.base import Curiosity

_SAME = 2  # gray levels
_LEAST_STILLNESS = 0.06  # white noise is still on 2% of steps, and a game on far more
_TRUST = 10  # still steps that each pixel is credited with, so that a short dash is not static
_BLANK = np.uint8(135)


class StaticFilter:
    def __init__(self) -> None:
        self._steps = _TRUST
        self._still_steps: np.ndarray | int = _TRUST

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        """Count the steps of observations [T + 1, B, H, W, C], and return them without static."""
        changes = np.diff(observations[..., -1].astype(np.int16), axis=0)
        self._still_steps = self._still_steps + (np.abs(changes) <= _SAME).sum((0, 1))
        self._steps += changes.shape[0] * changes.shape[1]
        is_static = self._still_steps < _LEAST_STILLNESS * self._steps
        if not is_static.any():
            return observations
        blanked = observations.copy()
        blanked[:, :, is_static] = _BLANK
        return blanked


class Undistracted(Curiosity):
    """A bonus that is shown no static."""

    @functools.cached_property
    def _without_static(self) -> StaticFilter:
        return StaticFilter()

    def _attended(self, observations: np.ndarray) -> np.ndarray:
        is_plain = self.settings.paper_icm or self.spaces.vector_size
        return observations if is_plain else self._without_static(observations)
