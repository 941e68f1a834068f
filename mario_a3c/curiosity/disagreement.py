"""Pathak et al. 2019, "Self-Supervised Exploration via Disagreement".

Several forward models predict the change in fixed random features. They differ where they have seen
little. Where the outcome is chance they all learn its mean and agree, so noise soon pays nothing.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.runtime import tf

_MODELS = 5
_FEATURES = 128
_HIDDEN_UNITS = 128


class Disagreement(Curiosity):
    """Pays the variance of the models' predictions, averaged over the features."""

    # As in the authors' code.
    updates = 24
    minibatches = 8
    whitens = True

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        self._encoder = models.encoder(self, _FEATURES, "features_")
        self._encoder.trainable = False
        inputs = _FEATURES + self.spaces.action_size
        self._ensemble = [
            models.Perceptron(self, f"change{number}", inputs, _HIDDEN_UNITS, _FEATURES)
            for number in range(_MODELS)
        ]

    def predict(self, steps: Transitions) -> Prediction:
        """Return the variance [N] in place of an error, and the models' mean loss [N]."""
        features = models.standardized(self._encoder(steps.observations))
        before = steps.before(features)
        after = steps.after(features)
        predicted = tf.stack([model(before, steps.actions) for model in self._ensemble])
        errors = losses.prediction_error(predicted, after - before) / _FEATURES  # [models, N]

        # Each model skips a different fifth of the steps. On the same data they would soon agree.
        skipping_model = tf.range(before.shape[0]) % _MODELS
        is_skipped = tf.one_hot(skipping_model, _MODELS, axis=0)  # [models, N]
        loss = tf.reduce_mean(errors * (1 - is_skipped), 0)

        variance = tf.reduce_mean(tf.math.reduce_variance(predicted, 0), 1)
        # The same loss for models that predict that nothing changes.
        baseline = losses.prediction_error(before, after) / _FEATURES * (1 - 1 / _MODELS)
        return Prediction(variance, loss, {"forward_loss": loss, "forward_baseline_loss": baseline})
