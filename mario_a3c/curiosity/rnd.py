"""Burda et al. 2019, "Exploration by Random Network Distillation".

A predictor learns to copy a fixed random network, the target. It copies well only on observations
like those that it has seen, so its error says how new one is.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.maths.statistics import Moments

_FEATURES = 128
_HIDDEN_UNITS = 128
_MOST_DEVIATIONS = 5


class Distillation(Curiosity):
    """Pays mean (predictor(s') - target(s'))^2 / 2."""

    # As in the authors' code.
    updates = 16
    minibatches = 4
    whitens = True
    scales_by_return = True
    runs_past_deaths = True

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def whiten(self, rows: np.ndarray, moments: Moments) -> np.ndarray:
        return np.clip(moments.standardize(rows), -_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def build(self) -> None:
        self._target = models.RandomFeatures(self, "target", _FEATURES)
        self._encoder = models.encoder(self, _FEATURES)
        self._predictor = models.Perceptron(self, "copy", _FEATURES, _HIDDEN_UNITS, _FEATURES)

    def predict(self, steps: Transitions) -> Prediction:
        """Return the error [N] on the observation that each transition led to."""
        reached = steps.after(steps.observations)
        predicted = self._predictor(self._encoder(reached))
        errors = losses.prediction_error(predicted, self._target(reached)) / _FEATURES
        return Prediction(errors, loss=errors, metrics={"forward_loss": errors})
