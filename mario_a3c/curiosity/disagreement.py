"""How much several forward models differ, in fixed random features (Pathak et al. 2019).

They all learn the mean of what cannot be predicted, so chance alone pays nothing in the end.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.runtime import tf

_MODELS, _SIZE = 5, 128


class Disagreement(Curiosity):
    updates, minibatches, whitens = 24, 8, True  # as in the authors' code

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        self._encoder = models.encoder(self, _SIZE, "features_")
        self.freeze("features_")
        inputs = _SIZE + self.spaces.action_size
        self._models = [
            models.Perceptron(self, f"change{number}", inputs, _SIZE, _SIZE)
            for number in range(_MODELS)
        ]

    def predict(self, steps: Transitions) -> Prediction:
        features = models.standardized(self._encoder(steps.observations))
        before, after = steps.before(features), steps.after(features)
        changes = tf.stack([model(before, steps.actions) for model in self._models])
        misses = losses.prediction_error(changes, after - before) / _SIZE
        # Each model skips its own share of the steps, or they would soon be one model.
        skips = tf.one_hot(tf.range(before.shape[0]) % _MODELS, _MODELS, axis=0)
        loss = tf.reduce_mean(misses * (1 - skips), 0)
        variance = tf.reduce_mean(tf.math.reduce_variance(changes, 0), 1)
        return Prediction(variance, loss, {"forward_loss": loss})
