"""ICM as Pathak et al. 2017 ran it: the bonus is the forward model's error, and nothing else."""

import numpy as np

from mario_a3c.curiosity import models
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.networks.encoders import stacked_encoder
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.network import Convolution

_HIDDEN, _VECTOR_WIDTHS = 256, (64, 32)
_LOSS_SCALE, _FORWARD_SHARE = 10.0, 0.2


class PaperICM(Curiosity):
    is_normalized = False

    def build(self) -> None:
        if self.spaces.vector_size:
            self._encoder = stacked_encoder(self, self.view_shape, (), _VECTOR_WIDTHS, "elu")
        else:
            self._encoder = stacked_encoder(self, self.view_shape, [Convolution(32)] * 4, (), "elu")
        size, actions = self._encoder.size, self.spaces.action_size
        self._inverse = models.Perceptron(self, "inverse", 2 * size, _HIDDEN, actions, 0.01)
        self._forward = models.Perceptron(self, "forward", size + actions, _HIDDEN, size, 0.01)

    def predict(self, steps: Transitions) -> Prediction:
        seen, continuous = steps.observations, self.spaces.continuous
        features = self._encoder(
            seen if self.spaces.vector_size else tf.cast(seen, "float32") / 255
        )
        before, after = steps.before(features), steps.after(features)
        guesses = self._inverse(before, after)
        # No gradient is stopped, so the forward loss shapes the features too.
        errors = 0.5 * tf.reduce_sum(tf.square(self._forward(before, steps.actions) - after), 1)
        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        loss = (1 - _FORWARD_SHARE) * metrics["inverse_loss"] + _FORWARD_SHARE * errors
        metrics["forward_loss"] = errors
        shown = models.shown(guesses, continuous)
        return Prediction(errors, _LOSS_SCALE * loss, metrics, guesses=shown)

    def bonus(self, steps: Experience) -> np.ndarray:
        """Their reward, which is this times its weight, is clipped to 1."""
        weight = self.settings.curiosity_weight
        return np.minimum(steps.errors, 1 / weight) if weight else steps.errors
