"""An elliptical episodic bonus in a one-step inverse model's features (E3B; Henaff et al. 2022)."""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.runtime import tf

RIDGE = 0.1

_SIZE, _HIDDEN = 64, 256  # the ellipse costs the square of its size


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


class Elliptical(Curiosity):
    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)  # a place, and not a motion

    def build(self) -> None:
        self._encoder = models.encoder(self, _SIZE)
        actions = self.spaces.action_size
        self._inverse = models.Perceptron(self, "inverse", 2 * _SIZE, _HIDDEN, actions, 0.01)

    def reset(self) -> None:
        self._ellipses: Ellipses | None = None

    def predict(self, steps: Transitions) -> Prediction:
        features, continuous = self._encoder(steps.observations), self.spaces.continuous
        guesses = self._inverse(steps.before(features), steps.after(features))
        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        loss, shown = metrics["inverse_loss"], models.shown(guesses, continuous)
        return Prediction(tf.zeros(guesses.shape[0]), loss, metrics, features, shown)

    def bonus(self, steps: Experience) -> np.ndarray:
        assert steps.features is not None
        first, *later = steps.features
        ellipses = self._ellipses = self._ellipses or Ellipses(first)
        return np.stack([ellipses.visit(*step) for step in zip(later, steps.ended, strict=True)])
