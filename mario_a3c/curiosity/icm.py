"""The Intrinsic Curiosity Module (Pathak et al. 2017)."""

from mario_a3c.curiosity.base import UNIFORM, Prediction, Transitions
from mario_a3c.curiosity.features import HIDDEN, feature_encoder, normalized, scaled_pixels
from mario_a3c.curiosity.static import Undistracted
from mario_a3c.maths import losses
from mario_a3c.runtime import Tensor, tf

_MOTION_GAIN, _LARGEST_INPUT = 10.0, 3.0


def _newest_and_motion(observations: Tensor) -> Tensor:
    """Replace all but the newest frame with amplified differences between frames.

    Mario is about 2x3 pixels. From raw frames the inverse model does not find him.
    """
    pixels = scaled_pixels(observations)
    mixing = [[0.0] * observations.shape[-1] for _ in range(observations.shape[-1])]
    mixing[-1][-1] = 1.0
    for frame in range(len(mixing) - 1):
        mixing[frame][frame], mixing[frame + 1][frame] = -_MOTION_GAIN, _MOTION_GAIN
    # One matrix product is several times faster than slicing along the last axis.
    mixed = tf.reshape(pixels, (-1, len(mixing))) @ tf.constant(mixing)
    # Clipped, so that scrolling scenery does not drown him out.
    return tf.reshape(tf.clip_by_value(mixed, -_LARGEST_INPUT, _LARGEST_INPUT), pixels.shape)


class ICM(Undistracted):
    knows_policy = True

    def build(self) -> None:
        self._paper = self.settings.paper_icm
        self._encoder = (
            feature_encoder(self, (32,) * 4, "elu") if self._paper else feature_encoder(self)
        )
        self._sees_scenery = self.settings.icm_sees == "scenery" and not self._paper
        size, actions = self._encoder.size, self.spaces.action_size
        self._inverse_hidden = self.dense("inverse_hidden", 2 * size, HIDDEN, activation="relu")
        self._inverse = self.dense("inverse", HIDDEN, actions, gain=0.01)
        self._forward_hidden = self.dense(
            "forward_hidden", size + actions, HIDDEN, activation="relu"
        )
        self._forward = self.dense("forward", HIDDEN, size, gain=0.01)

    def _view(self, observations: Tensor) -> Tensor:
        if self.spaces.vector_size:
            return observations
        if self._paper:
            return tf.cast(observations, tf.float32) / 255
        return (scaled_pixels if self._sees_scenery else _newest_and_motion)(observations)

    def _features(self, observations: Tensor) -> Tensor:
        features = self._encoder(self._view(observations))
        return features if self._paper else normalized(features)

    def predict(self, steps: Transitions) -> Prediction:
        observations, actions, usual_action = steps
        features = self._features(observations)
        before, after = steps.before(features), steps.after(features)
        guess = self._inverse(self._inverse_hidden(tf.concat([before, after], 1)))
        blind = usual_action if self.spaces.continuous else tf.math.log(usual_action + 1e-8)
        unaided = self._judge(guess, actions, "inverse")
        if not self._paper:
            guess += blind  # given this for free, the features gain nothing by learning the policy
        # Only the inverse model shapes the features; the forward loss would rather erase them.
        known = tf.concat([tf.stop_gradient(before), actions], 1)
        predicted = self._forward(self._forward_hidden(known))
        if self._sees_scenery:  # it predicts the change, so a still screen is never a surprise
            predicted += tf.stop_gradient(before)
        errors = losses.prediction_error(predicted, after)
        metrics = {
            **self._judge(guess, actions, "inverse"),
            **self._judge(tf.zeros_like(guess) + blind, actions, "inverse_baseline"),
            "forward_loss": errors if self._paper else errors / features.shape[1],
        }
        if not self.spaces.continuous:
            metrics[UNIFORM] = unaided["inverse_accuracy"]
        share = self.settings.forward_weight
        loss = (1 - share) * metrics["inverse_loss"] + share * metrics["forward_loss"]
        return Prediction(errors, loss, metrics, features)

    def _judge(self, guess: Tensor, actions: Tensor, name: str) -> dict[str, Tensor]:
        if self.spaces.continuous:
            return {f"{name}_loss": losses.prediction_error(guess, actions)}
        taken = tf.argmax(actions, 1, tf.int32)
        is_right = tf.equal(tf.argmax(guess, 1, tf.int32), taken)
        return {
            f"{name}_loss": -losses.log_probability(guess, taken),
            f"{name}_accuracy": tf.cast(is_right, tf.float32),
        }
