"""Henaff et al. 2022, "Exploration via Elliptical Episodic Bonuses" (E3B).

The features of an episode so far span an ellipse, and the bonus says how far outside it the newest
lie. A one-step inverse model trains the features, as in ICM.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.runtime import tf

RIDGE = 0.1  # the paper's lambda

_FEATURES = 64  # an ellipse costs the square of this
_HIDDEN_UNITS = 256


class Ellipses:
    """Keeps the inverse of C = RIDGE I + sum f f^T, over the episode of each of B games."""

    def __init__(self, first: np.ndarray) -> None:
        """Start from the features [B, D] of each game's first observation."""
        games, size = first.shape
        self._inverse_at_start = np.eye(size) / RIDGE
        self._inverses = np.tile(self._inverse_at_start, (games, 1, 1))  # [B, D, D]
        self.visit(first, np.zeros(games, bool))

    def visit(self, features: np.ndarray, is_start: np.ndarray) -> np.ndarray:
        """Return f^T C^-1 f, [B], for features [B, D], and then add them to C.

        `is_start` [B] marks the games in which these features begin a new episode.
        """
        self._inverses[is_start] = self._inverse_at_start
        solved = (self._inverses @ features[..., None])[..., 0]  # C^-1 f
        novelty = (solved * features).sum(1)
        # The Sherman-Morrison formula updates the inverse without inverting anything.
        scaled = solved / (1 + novelty[:, None])
        self._inverses -= solved[:, None] * scaled[..., None]
        return novelty


class Elliptical(Curiosity):
    """Pays f^T C^-1 f for the features f that a step leads to."""

    def view(self, observations: np.ndarray) -> np.ndarray:
        # One frame shows a place. A stack would also count each new speed as new.
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        self._encoder = models.encoder(self, _FEATURES)
        self._inverse = models.Perceptron(
            self, "inverse", 2 * _FEATURES, _HIDDEN_UNITS, self.spaces.action_size, gain=0.01
        )

    def reset(self) -> None:
        self._ellipses: Ellipses | None = None

    def predict(self, steps: Transitions) -> Prediction:
        """Return the inverse model's loss [N] and the features [N + B, D]. Errors are all 0."""
        continuous = self.spaces.continuous
        features = self._encoder(steps.observations)
        guesses = self._inverse(steps.before(features), steps.after(features))
        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        return Prediction(
            errors=tf.zeros(guesses.shape[0]),
            loss=metrics["inverse_loss"],
            metrics=metrics,
            features=features,
            guesses=models.for_display(guesses, continuous),
        )

    def bonus(self, steps: Experience) -> np.ndarray:
        assert steps.features is not None
        if self._ellipses is None:
            self._ellipses = Ellipses(steps.features[0])
        bonuses = [
            self._ellipses.visit(features, is_start)
            for features, is_start in zip(steps.features[1:], steps.ended, strict=True)
        ]
        return np.stack(bonuses)
