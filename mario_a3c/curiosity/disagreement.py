"""How much several forward models differ, in fixed random features (Pathak et al. 2019).

They all learn the mean of what cannot be predicted, so chance alone pays nothing in the end.
"""

from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.curiosity.features import feature_encoder, normalized, plain_view
from mario_a3c.maths import losses
from mario_a3c.runtime import tf

_MODELS, _HIDDEN = 5, 128


class Disagreement(Curiosity):
    def build(self) -> None:
        self._encoder = feature_encoder(self)
        size, known = self._encoder.size, self._encoder.size + self.spaces.action_size
        self._models = [
            (
                self.dense(f"hidden{number}", known, _HIDDEN, activation="relu"),
                self.dense(f"change{number}", _HIDDEN, size, gain=1),
            )
            for number in range(_MODELS)
        ]

    def predict(self, steps: Transitions) -> Prediction:
        features = tf.stop_gradient(normalized(self._encoder(plain_view(self, steps.observations))))
        known = tf.concat([steps.before(features), steps.actions], 1)
        changes = tf.stack([change(hidden(known)) for hidden, change in self._models])
        actual = steps.after(features) - steps.before(features)
        misses = losses.prediction_error(changes, actual) / self._encoder.size
        # Each model skips its own share of the steps, or they would soon be one model.
        skips = tf.one_hot(tf.range(known.shape[0]) % _MODELS, _MODELS, axis=0)
        loss = tf.reduce_mean(misses * (1 - skips), 0)
        variance = tf.reduce_mean(tf.math.reduce_variance(changes, 0), 1)
        return Prediction(variance, loss, {"forward_loss": loss})
