"""The networks that bonuses are made of. Each adds its layers to the bonus that it is given."""

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Transitions
from mario_a3c.networks.encoders import Encoder, stacked_encoder
from mario_a3c.runtime import Tensor, tf
from mario_a3c.settings.groups.network import Convolution

_CONVOLUTIONS = (Convolution(16, 4, 3), Convolution(32, 3, 2))


class Perceptron:
    """One hidden layer, over its inputs side by side."""

    def __init__(
        self, bonus: Curiosity, name: str, inputs: int, hidden: int, outputs: int, gain: float = 1
    ) -> None:
        self._hidden = bonus.dense(f"{name}_hidden", inputs, hidden, activation="relu")
        self._output = bonus.dense(name, hidden, outputs, gain)

    def __call__(self, *inputs: Tensor) -> Tensor:
        return self._output(self._hidden(tf.concat(inputs, -1)))


class Gate:
    """Scales each number of a view by a learned share, from 0 to 1.

    With its `cost` in the loss, it shuts out what changes a lot and helps the other losses little.
    """

    def __init__(self, bonus: Curiosity, name: str, size: int) -> None:
        self._logits = bonus.vector(name, np.zeros(size, np.float32))

    def shares(self) -> Tensor:
        # It starts nearly open. Adam's steps are small, so the factor lets it shut within a minute.
        return tf.sigmoid(100 * self._logits + 2)

    def __call__(self, rows: Tensor) -> Tensor:
        return rows * self.shares()

    def cost(self, steps: Transitions) -> Tensor:
        """The share of the change from step to step that it lets through."""
        changes = tf.square(steps.after(steps.observations) - steps.before(steps.observations))
        change = tf.linalg.matvec(changes, 1 - tf.reshape(steps.ended, [-1]), transpose_a=True)
        return tf.reduce_sum(self.shares() * change) / (tf.reduce_sum(change) + 1e-8)


def encoder(bonus: Curiosity, size: int, name: str = "") -> Encoder:
    """Return layers from the bonus's view to `size` features: convolutions, if it is an image."""
    is_image = len(bonus.view_shape) == 3
    convolutions, widths = (_CONVOLUTIONS, [size]) if is_image else ((), [size, size])
    return stacked_encoder(bonus, bonus.view_shape, convolutions, widths, "leaky_relu", name)


def standardized(features: Tensor) -> Tensor:
    """Give each row a mean of 0 and a deviation of 1."""
    mean, variance = tf.nn.moments(features, [1], keepdims=True)
    return (features - mean) * tf.math.rsqrt(variance + 1e-5)


def action_loss(guesses: Tensor, actions: Tensor, continuous: bool) -> Tensor:
    """An inverse model's loss for actions [..., A]: the cross-entropy of logits, or for continuous
    actions, half the squared error."""
    if continuous:
        return 0.5 * tf.reduce_sum(tf.square(guesses - actions), -1)
    return -tf.reduce_sum(actions * tf.nn.log_softmax(guesses), -1)


def blind_guess(actions: Tensor, continuous: bool) -> Tensor:
    """Return [A]: the best that an inverse model can say of actions [N, A] without looking."""
    mean = tf.reduce_mean(actions, 0)
    return mean if continuous else tf.math.log(mean + 1e-3)


def inverse_metrics(guesses: Tensor, actions: Tensor, continuous: bool) -> dict[str, Tensor]:
    """Set guesses [N, A] beside the blind one."""
    blind, metrics = tf.zeros_like(guesses) + blind_guess(actions, continuous), {}
    for name, guess in (("inverse", guesses), ("inverse_baseline", blind)):
        metrics[f"{name}_loss"] = action_loss(guess, actions, continuous)
        if not continuous:
            is_right = tf.equal(tf.argmax(guess, 1), tf.argmax(actions, 1))
            metrics[f"{name}_accuracy"] = tf.cast(is_right, tf.float32)
    return metrics | {"inverse_gain": metrics["inverse_baseline_loss"] - metrics["inverse_loss"]}


def shown(guesses: Tensor, continuous: bool) -> Tensor:
    """Return guesses as a watcher reads them: probabilities, or the actions themselves."""
    return guesses if continuous else tf.nn.softmax(guesses)
