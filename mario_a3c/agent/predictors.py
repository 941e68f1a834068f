"""Networks whose error in predicting the next observation is the agent's surprise."""

from typing import NamedTuple

from mario_a3c.agent.network import Network
from mario_a3c.config import Config
from mario_a3c.maths import losses
from mario_a3c.runtime import Tensor, tf
from mario_a3c.storage.shapes import PAPER_FILTERS, PREDICTOR_FILTERS, PREDICTOR_HIDDEN

_PIXEL_MEAN, _PIXEL_DEVIATION = 135.0, 40.0  # roughly, in Mario
_MOTION_GAIN, _LARGEST_INPUT = 10.0, 3.0


class Prediction(NamedTuple):
    """Every tensor is [T * B], except the features, which are [(T + 1) * B, D]."""

    features: Tensor
    errors: Tensor
    loss: Tensor
    metrics: dict[str, Tensor]


class Predictor(Network):
    def predict(self, observations: Tensor, actions: Tensor, log_frequencies: Tensor) -> Prediction:
        """Judge T transitions, from observations [(T + 1) * B, ...] and actions [T * B].

        `log_frequencies` [A] says how often the policy takes each action.
        """
        raise NotImplementedError


def _scaled_pixels(observations: Tensor) -> Tensor:
    return (tf.cast(observations, tf.float32) - _PIXEL_MEAN) * (1 / _PIXEL_DEVIATION)


def _before_and_after(rows: Tensor, transitions: int) -> tuple[Tensor, Tensor]:
    """Each frame is encoded once, and serves as the end of one transition and the next's start."""
    return rows[:transitions], rows[-transitions:]


def _is_right(logits: Tensor, actions: Tensor) -> Tensor:
    return tf.cast(tf.equal(tf.argmax(logits, 1, tf.int32), actions), tf.float32)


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

    def __init__(self, config: Config, action_count: int) -> None:
        super().__init__(config.device, config.seed + 1)
        self._action_count = action_count
        self._paper, self._forward_weight = config.paper_icm, config.forward_weight
        self._sees_scenery = config.icm_sees == "scenery" and not self._paper
        shape = (config.frame_size, config.frame_size, config.frame_stack)
        if self._paper:
            self._encode = self.encoder(shape, PAPER_FILTERS, "elu")
        else:
            self._encode = self.encoder(shape, PREDICTOR_FILTERS)
        size = self._encode.size
        self._inverse_hidden = self.dense(
            "inverse_hidden", 2 * size, PREDICTOR_HIDDEN, activation="relu"
        )
        self._inverse = self.dense("inverse", PREDICTOR_HIDDEN, action_count, gain=0.01)
        self._forward_hidden = self.dense(
            "forward_hidden", size + action_count, PREDICTOR_HIDDEN, activation="relu"
        )
        self._forward = self.dense("forward", PREDICTOR_HIDDEN, size, gain=0.01)

    def _features(self, observations: Tensor) -> Tensor:
        if self._paper:
            return self._encode(tf.cast(observations, tf.float32) / 255)
        view = _scaled_pixels if self._sees_scenery else _newest_and_motion
        features = self._encode(view(observations))
        # Normalised, so that the error cannot drift with the scale of the features.
        mean, variance = tf.nn.moments(features, [1], keepdims=True)
        return (features - mean) * tf.math.rsqrt(variance + 1e-5)

    def predict(self, observations: Tensor, actions: Tensor, log_frequencies: Tensor) -> Prediction:
        features = self._features(observations)
        before, after = _before_and_after(features, actions.shape[0])
        logits = self._inverse(self._inverse_hidden(tf.concat([before, after], 1)))
        if not self._paper:
            # Given the action frequencies for free, the features need explain only the rest.
            logits += log_frequencies
        inverse_loss = -losses.log_probability(logits, actions)
        # Only the inverse model shapes the features; the forward loss would rather erase them.
        known = tf.concat([tf.stop_gradient(before), tf.one_hot(actions, self._action_count)], 1)
        predicted = self._forward(self._forward_hidden(known))
        if self._sees_scenery:  # it predicts the change, so a still screen is never a surprise
            predicted += tf.stop_gradient(before)
        errors = losses.prediction_error(predicted, after)
        forward_loss = errors if self._paper else errors / features.shape[1]
        blind_logits = tf.zeros_like(logits) + log_frequencies
        metrics = {
            "inverse_loss": inverse_loss,
            "inverse_accuracy": _is_right(logits, actions),
            "inverse_baseline_loss": -losses.log_probability(blind_logits, actions),
            "inverse_baseline_accuracy": _is_right(blind_logits, actions),
            "forward_loss": forward_loss,
        }
        loss = (1 - self._forward_weight) * inverse_loss + self._forward_weight * forward_loss
        return Prediction(features, errors, loss, metrics)


class PixelPredictor(Predictor):
    """The paper's baseline: a forward model that predicts the next frame itself."""

    def __init__(self, config: Config, action_count: int) -> None:
        super().__init__(config.device, config.seed + 1)
        self._action_count = action_count
        shape = (config.frame_size, config.frame_size, config.frame_stack)
        self._encode = self.encoder(shape, PREDICTOR_FILTERS)
        size = self._encode.size
        self._hidden = self.dense(
            "forward_hidden", size + action_count, PREDICTOR_HIDDEN, activation="relu"
        )
        self._change = self.dense("forward", PREDICTOR_HIDDEN, config.frame_size**2, gain=0.01)

    def predict(self, observations: Tensor, actions: Tensor, log_frequencies: Tensor) -> Prediction:
        pixels = _scaled_pixels(observations)
        frames = tf.reshape(pixels[..., -1], (pixels.shape[0], -1))
        before, after = _before_and_after(frames, actions.shape[0])
        features = self._encode(pixels[: actions.shape[0]])
        known = tf.concat([features, tf.one_hot(actions, self._action_count)], 1)
        errors = losses.prediction_error(before + self._change(self._hidden(known)), after)
        loss = errors / frames.shape[1]
        return Prediction(frames, errors, loss, {"forward_loss": loss})
