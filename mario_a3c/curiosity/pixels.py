"""The ICM paper's baseline: a forward model that predicts the next frame, or vector, itself."""

import math

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.runtime import tf

_SIZE = 128


class Pixels(Curiosity):
    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        self._encoder = models.encoder(self, _SIZE)
        inputs, outputs = _SIZE + self.spaces.action_size, math.prod(self.view_shape)
        self._change = models.Perceptron(self, "forward", inputs, _SIZE, outputs, 0.01)

    def predict(self, steps: Transitions) -> Prediction:
        pixels = tf.reshape(steps.observations, (steps.observations.shape[0], -1))
        change = self._change(self._encoder(steps.before(steps.observations)), steps.actions)
        errors = losses.prediction_error(steps.before(pixels) + change, steps.after(pixels))
        loss = errors / pixels.shape[1]
        return Prediction(errors, loss, {"forward_loss": loss})
