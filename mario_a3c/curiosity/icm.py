"""Networks whose error in predicting the next observation is the agent's surprise."""

from typing import NamedTuple

from mario_a3c.config import Config
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths import losses
from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, tf
from mario_a3c.storage.shapes import PREDICTOR_HIDDEN, PREDICTOR_WIDTHS, predictor_convolutions

_PIXEL_MEAN, _PIXEL_DEVIATION = 135.0, 40.0  # roughly, in Mario
_MOTION_GAIN, _LARGEST_INPUT = 10.0, 3.0


class Prediction(NamedTuple):
    """Every tensor is [T * B], except the features, which are [(T + 1) * B, D]."""

    features: Tensor
    errors: Tensor
    loss: Tensor
    metrics: dict[str, Tensor]


class Predictor(Network):
    def __init__(self, config: Config, spaces: Spaces, activation: str) -> None:
        super().__init__(config.device, config.seed + 1)
        self._spaces = spaces
        if spaces.vector_size:
            self._encode, self._feature_size = self.dense_stack(
                spaces.vector_size, PREDICTOR_WIDTHS, activation
            )
        else:
            encoder = self.encoder(config.frame_shape, predictor_convolutions(config), activation)
            self._encode, self._feature_size = encoder, encoder.size

    def predict(self, observations: Tensor, actions: Tensor, usual_action: Tensor) -> Prediction:
        """Judge T transitions, from observations [(T + 1) * B, ...] and encoded actions [T * B, A].

        `usual_action` [A] is the policy's mean action; for discrete ones, their frequencies.
        """
        raise NotImplementedError


def _scaled_pixels(observations: Tensor) -> Tensor:
    return (tf.cast(observations, tf.float32) - _PIXEL_MEAN) * (1 / _PIXEL_DEVIATION)


def _before_and_after(rows: Tensor, transitions: int) -> tuple[Tensor, Tensor]:
    """Each frame is encoded once, and serves as the end of one transition and the next's start."""
    return rows[:transitions], rows[-transitions:]


def _newest_and_motion(observations: Tensor) -> Tensor:
    """Replace all but the newest frame with amplified differences between frames.

    Mario is about 2x3 pixels. From raw frames the inverse model does not find him.
    """
    pixels = _scaled_pixels(observations)
    mixing = [[0.0] * observations.shape[-1] for _ in range(observations.shape[-1])]
    mixing[-1][-1] = 1.0
    for frame in range(len(mixing) - 1):
        mixing[frame][frame], mixing[frame + 1][frame] = -_MOTION_GAIN, _MOTION_GAIN
    # One matrix product is several times faster than slicing along the last axis.
    mixed = tf.reshape(pixels, (-1, len(mixing))) @ tf.constant(mixing)
    # Clipped, so that scrolling scenery does not drown him out.
    return tf.reshape(tf.clip_by_value(mixed, -_LARGEST_INPUT, _LARGEST_INPUT), pixels.shape)


class ICM(Predictor):
    """The Intrinsic Curiosity Module (Pathak et al. 2017)."""

    def __init__(self, config: Config, spaces: Spaces) -> None:
        self._paper, self._forward_weight = config.paper_icm, config.forward_weight
        super().__init__(config, spaces, "elu" if self._paper else "relu")
        self._sees_scenery = config.icm_sees == "scenery" and not self._paper
        size, actions = self._feature_size, spaces.action_size
        self._inverse_hidden = self.dense(
            "inverse_hidden", 2 * size, PREDICTOR_HIDDEN, activation="relu"
        )
        self._inverse = self.dense("inverse", PREDICTOR_HIDDEN, actions, gain=0.01)
        self._forward_hidden = self.dense(
            "forward_hidden", size + actions, PREDICTOR_HIDDEN, activation="relu"
        )
        self._forward = self.dense("forward", PREDICTOR_HIDDEN, size, gain=0.01)

    def _view(self, observations: Tensor) -> Tensor:
        if self._spaces.vector_size:
            return observations
        if self._paper:
            return tf.cast(observations, tf.float32) / 255
        return (_scaled_pixels if self._sees_scenery else _newest_and_motion)(observations)

    def _features(self, observations: Tensor) -> Tensor:
        features = self._encode(self._view(observations))
        if self._paper:
            return features
        # Normalised, so that the error cannot drift with the scale of the features.
        mean, variance = tf.nn.moments(features, [1], keepdims=True)
        return (features - mean) * tf.math.rsqrt(variance + 1e-5)

    def predict(self, observations: Tensor, actions: Tensor, usual_action: Tensor) -> Prediction:
        features = self._features(observations)
        before, after = _before_and_after(features, actions.shape[0])
        guess = self._inverse(self._inverse_hidden(tf.concat([before, after], 1)))
        blind = usual_action if self._spaces.continuous else tf.math.log(usual_action + 1e-8)
        if not self._paper:
            guess += blind  # given this for free, the features need explain only the rest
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
        share = self._forward_weight
        loss = (1 - share) * metrics["inverse_loss"] + share * metrics["forward_loss"]
        return Prediction(features, errors, loss, metrics)

    def _judge(self, guess: Tensor, actions: Tensor, name: str) -> dict[str, Tensor]:
        if self._spaces.continuous:
            return {f"{name}_loss": losses.prediction_error(guess, actions)}
        taken = tf.argmax(actions, 1, tf.int32)
        is_right = tf.equal(tf.argmax(guess, 1, tf.int32), taken)
        return {
            f"{name}_loss": -losses.log_probability(guess, taken),
            f"{name}_accuracy": tf.cast(is_right, tf.float32),
        }


class PixelPredictor(Predictor):
    """The paper's baseline: a forward model that predicts the next frame, or vector, itself."""

    def __init__(self, config: Config, spaces: Spaces) -> None:
        super().__init__(config, spaces, "relu")
        inputs = self._feature_size + spaces.action_size
        self._hidden = self.dense("forward_hidden", inputs, PREDICTOR_HIDDEN, activation="relu")
        size = spaces.vector_size or config.frame_size**2
        self._change = self.dense("forward", PREDICTOR_HIDDEN, size, gain=0.01)

    def predict(self, observations: Tensor, actions: Tensor, usual_action: Tensor) -> Prediction:
        view = newest = observations
        if not self._spaces.vector_size:
            view = _scaled_pixels(observations)
            newest = tf.reshape(view[..., -1], (view.shape[0], -1))
        before, after = _before_and_after(newest, actions.shape[0])
        known = tf.concat([self._encode(view[: actions.shape[0]]), actions], 1)
        errors = losses.prediction_error(before + self._change(self._hidden(known)), after)
        loss = errors / newest.shape[1]
        return Prediction(newest, errors, loss, {"forward_loss": loss})
