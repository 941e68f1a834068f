"""The ICM paper's baseline: a forward model that predicts the next frame, or vector, itself."""

import math

from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.curiosity.features import HIDDEN, feature_encoder, scaled_pixels
from mario_a3c.maths import losses
from mario_a3c.runtime import tf


class Pixels(Curiosity):
    def build(self) -> None:
        self._encoder = feature_encoder(self)
        inputs = self._encoder.size + self.spaces.action_size
        self._hidden = self.dense("forward_hidden", inputs, HIDDEN, activation="relu")
        self._change = self.dense("forward", HIDDEN, math.prod(self.spaces.shape[:2]), gain=0.01)

    def predict(self, steps: Transitions) -> Prediction:
        view = newest = steps.observations
        if not self.spaces.vector_size:
            view = scaled_pixels(view)
            newest = tf.reshape(view[..., -1], (view.shape[0], -1))
        known = tf.concat([self._encoder(steps.before(view)), steps.actions], 1)
        predicted = steps.before(newest) + self._change(self._hidden(known))
        errors = losses.prediction_error(predicted, steps.after(newest))
        loss = errors / newest.shape[1]
        return Prediction(errors, loss, {"forward_loss": loss})
