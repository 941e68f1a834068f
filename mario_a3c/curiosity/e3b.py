"""An elliptical episodic bonus in the inverse model's features (E3B; Henaff et al. 2022)."""

import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.icm import ICM

SIZE, RIDGE = 64, 0.1


class Ellipses:
    """For each game, the inverse of RIDGE I + the sum of f f' over its episode so far."""

    def __init__(self, first: np.ndarray) -> None:
        self._blank = np.eye(first.shape[1]) / RIDGE
        self._inverses = np.tile(self._blank, (len(first), 1, 1))
        self.visit(first, np.zeros(len(first), bool))

    def visit(self, features: np.ndarray, is_start: np.ndarray) -> np.ndarray:
        """Return f' C^-1 f for features [B, D], and add them by Sherman and Morrison's rule."""
        self._inverses[is_start] = self._blank
        pulled = (self._inverses @ features[..., None])[..., 0]
        novelty = (pulled * features).sum(1)
        self._inverses -= pulled[:, None] * (pulled / (1 + novelty[:, None]))[..., None]
        return novelty


class Elliptical(ICM):
    def reset(self) -> None:
        self._ellipses: Ellipses | None = None
        # The cost goes by the square of the size, so the features are projected at random.
        size = self._encoder.size
        self._projection = np.random.default_rng(0).normal(0, (size * SIZE) ** -0.5, (size, SIZE))

    def bonus(self, steps: Experience) -> np.ndarray:
        assert steps.features is not None
        first, *later = steps.features @ self._projection
        ellipses = self._ellipses = self._ellipses or Ellipses(first)
        return np.stack([ellipses.visit(*step) for step in zip(later, steps.ended, strict=True)])
