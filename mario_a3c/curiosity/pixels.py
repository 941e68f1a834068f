"""The baseline of Pathak et al. 2017, "ICM-pixels": predict the next frame itself, not features."""

import math

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.runtime import tf

_FEATURES = 128
_HIDDEN_UNITS = 128


class Pixels(Curiosity):
    """Pays |s + forward(s, a) - s'|^2 / 2, so anything that flickers is interesting for ever."""

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        inputs = _FEATURES + self.spaces.action_size
        pixels = math.prod(self.view_shape)
        self._encoder = models.encoder(self, _FEATURES)
        self._forward = models.Perceptron(self, "forward", inputs, _HIDDEN_UNITS, pixels, gain=0.01)

    def predict(self, steps: Transitions) -> Prediction:
        """Return each transition's error [N]. The loss is that error for one pixel."""
        pixels = tf.reshape(steps.observations, (steps.observations.shape[0], -1))
        features = self._encoder(steps.before(steps.observations))
        predicted_change = self._forward(features, steps.actions)
        predicted = steps.before(pixels) + predicted_change
        errors = losses.prediction_error(predicted, steps.after(pixels))
        loss = errors / pixels.shape[1]
        baseline = losses.prediction_error(steps.before(pixels), steps.after(pixels))
        metrics = {"forward_loss": loss, "forward_baseline_loss": baseline / pixels.shape[1]}
        return Prediction(errors, loss, metrics, baseline_errors=baseline)
