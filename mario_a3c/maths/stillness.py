"""Finds the pixels that never hold still, whatever the agent does, and blanks them."""

import math
from typing import Any, NamedTuple

import numpy as np

_SAME = 2  # gray levels
_LEAST_SHARE = 0.06  # white noise is still on 2% of steps, and a game on far more
_TRUST = 10  # still steps that each pixel is credited with, so that a short dash is not static
_BLANK = np.uint8(135)


class Stillness(NamedTuple):
    steps: Any
    still_steps: np.ndarray  # [H, W]

    @classmethod
    def first(cls, shape: tuple[int, ...]) -> "Stillness":
        return cls(_TRUST, np.full(shape[:2], _TRUST))

    @classmethod
    def of(cls, observations: np.ndarray) -> "Stillness":
        """Count the steps of observations [T + 1, B, H, W, C]."""
        changes = np.diff(observations[..., -1].astype(np.int16), axis=0)
        return cls(math.prod(changes.shape[:2]), (np.abs(changes) <= _SAME).sum((0, 1)))

    def merged(self, newer: "Stillness", memory: float = math.inf) -> "Stillness":
        """Add newer steps, with the older ones counting as at most `memory`."""
        kept = memory / self.steps if self.steps > memory else 1
        return Stillness(*(kept * old + new for old, new in zip(self, newer, strict=True)))

    def blanked(self, observations: np.ndarray) -> np.ndarray:
        """Return observations [..., H, W, C] without static."""
        is_static = self.still_steps < _LEAST_SHARE * self.steps
        if not is_static.any():
            return observations
        blanked = observations.copy()
        blanked[..., is_static, :] = _BLANK
        return blanked
