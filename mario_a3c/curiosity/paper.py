"""The Intrinsic Curiosity Module as published: the bonus is the forward model's error.

Pathak et al. 2017, "Curiosity-driven Exploration by Self-supervised Prediction", section 2.2.
The letters of the shapes are explained in `base.py`.
"""

import numpy as np

from mario_a3c.curiosity import models
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.networks.encoders import stacked_encoder
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.network import Convolution

_CONVOLUTIONS = [Convolution(filters=32, kernel=3, stride=2)] * 4
_VECTOR_WIDTHS = (64, 32)  # the paper has only images
_HIDDEN_UNITS = 256
_FORWARD_SHARE = 0.2  # beta, in equation 7
_LOSS_SCALE = 10.0  # 1 / lambda, in equation 7


class PaperICM(Curiosity):
    """Pays |forward(f, a) - f'|^2 / 2, in features f that an inverse model shapes."""

    is_normalized = False

    def build(self) -> None:
        if self.spaces.vector_size:
            self._encoder = stacked_encoder(self, self.view_shape, (), _VECTOR_WIDTHS, "elu")
        else:
            self._encoder = stacked_encoder(self, self.view_shape, _CONVOLUTIONS, (), "elu")
        features = self._encoder.size
        actions = self.spaces.action_size
        self._inverse = models.Perceptron(
            self, "inverse", 2 * features, _HIDDEN_UNITS, actions, gain=0.01
        )
        self._forward = models.Perceptron(
            self, "forward", features + actions, _HIDDEN_UNITS, features, gain=0.01
        )

    def predict(self, steps: Transitions) -> Prediction:
        """Return the forward model's errors [N], and the loss of both models [N]."""
        continuous = self.spaces.continuous
        inputs = steps.observations
        if not self.spaces.vector_size:
            inputs = tf.cast(inputs, tf.float32) / 255
        features = self._encoder(inputs)  # [N + B, D]
        before = steps.before(features)
        after = steps.after(features)

        # The inverse model (equation 2).
        guesses = self._inverse(before, after)

        # The forward model (equations 4 and 5). No gradient is stopped, so its loss shapes the
        # features too.
        predicted = self._forward(before, steps.actions)
        errors = 0.5 * tf.reduce_sum(tf.square(predicted - after), 1)
        baseline = 0.5 * tf.reduce_sum(tf.square(before - after), 1)  # of "nothing changes"

        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        metrics["forward_loss"] = errors
        metrics["forward_baseline_loss"] = baseline
        loss = (1 - _FORWARD_SHARE) * metrics["inverse_loss"] + _FORWARD_SHARE * errors
        displayed = models.for_display(guesses, continuous)
        return Prediction(
            errors, _LOSS_SCALE * loss, metrics, guesses=displayed, baseline_errors=baseline
        )

    def bonus(self, steps: Experience) -> np.ndarray:
        """Return the errors [T, B] (equation 6), capped so that the reward is at most 1."""
        weight = self.settings.curiosity_weight
        if not weight:
            return steps.errors
        return np.minimum(steps.errors, 1 / weight)
