"""The networks and losses that bonuses are made of.

Each network adds its layers to the bonus that it is given, and `trainable = False` freezes it.
The letters of the shapes are explained in `base.py`.
"""

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Transitions
from mario_a3c.networks.encoders import Encoder, stacked_encoder
from mario_a3c.networks.network import Block
from mario_a3c.runtime import Tensor, tf
from mario_a3c.settings.groups.network import Convolution

_CONVOLUTIONS = (Convolution(16, kernel=4, stride=3), Convolution(32, kernel=3, stride=2))
_GATE_SPEED = 100  # Adam's steps are small, and this lets a gate shut within a minute of training
_GATE_START = 2  # a logit: every gate starts nearly open


class Perceptron(Block):
    """One hidden layer of ReLUs, and a linear output whose first weights are scaled by `gain`."""

    def __init__(
        self, bonus: Curiosity, name: str, inputs: int, hidden: int, outputs: int, gain: float = 1
    ) -> None:
        with bonus.adding_to(self):
            self._hidden = bonus.dense(f"{name}_hidden", inputs, hidden, activation="relu")
            self._output = bonus.dense(name, hidden, outputs, gain)

    def __call__(self, *inputs: Tensor) -> Tensor:
        """From tensors that are [rows, inputs] when side by side, to [rows, outputs]."""
        return self._output(self._hidden(tf.concat(inputs, -1)))


class Gate(Block):
    """Scales each number of a flat view by a learned share, from 0 to 1.

    With its `cost` in the loss, it shuts out what changes a lot and helps the other losses little.
    """

    def __init__(self, bonus: Curiosity, name: str, size: int) -> None:
        with bonus.adding_to(self):
            self._weights = bonus.vector(name, np.zeros(size, np.float32))

    def shares(self) -> Tensor:
        """Return how far each gate is open, [size]."""
        return tf.sigmoid(_GATE_SPEED * self._weights + _GATE_START)

    def __call__(self, rows: Tensor) -> Tensor:
        return rows * self.shares()

    def cost(self, steps: Transitions) -> Tensor:
        """Return one number: the share of the view's squared change that gets through."""
        changes = tf.square(steps.after(steps.observations) - steps.before(steps.observations))
        in_one_episode = 1 - tf.reshape(steps.ended, [-1])
        total_changes = tf.linalg.matvec(changes, in_one_episode, transpose_a=True)  # [size]
        let_through = tf.reduce_sum(self.shares() * total_changes)
        return let_through / (tf.reduce_sum(total_changes) + 1e-8)


class RandomFeatures(Block):
    """A frozen network like an `encoder`, but whose last layer is linear."""

    trainable = False

    def __init__(self, bonus: Curiosity, name: str, size: int) -> None:
        with bonus.adding_to(self):
            self._hidden = _leaky_layers(bonus, size, last_widths=[], prefix=f"{name}_")
            self._output = bonus.dense(name, self._hidden.size, size)

    def __call__(self, rows: Tensor) -> Tensor:
        """From the bonus's view, [rows, *view_shape], to features, [rows, size]."""
        return self._output(self._hidden(rows))


def encoder(bonus: Curiosity, size: int, name: str = "") -> Encoder:
    """Return layers from the bonus's view, [rows, *view_shape], to features, [rows, size].

    An image goes through convolutions first. `name` is put before the name of each layer.
    """
    return _leaky_layers(bonus, size, last_widths=[size], prefix=name)


def _leaky_layers(bonus: Curiosity, size: int, last_widths: list[int], prefix: str) -> Encoder:
    """Return convolutions for an image or `size` units for a vector, and then the last layers."""
    shape = bonus.view_shape
    is_image = len(shape) == 3
    if is_image:
        return stacked_encoder(bonus, shape, _CONVOLUTIONS, last_widths, "leaky_relu", prefix)
    return stacked_encoder(bonus, shape, (), [size, *last_widths], "leaky_relu", prefix)


def action_loss(guesses: Tensor, actions: Tensor, continuous: bool) -> Tensor:
    """Return an inverse model's loss [...], for guesses and actions [..., A].

    Guesses at discrete actions are logits, and the loss is the cross-entropy. For continuous
    actions it is half the squared error.
    """
    if continuous:
        return 0.5 * tf.reduce_sum(tf.square(guesses - actions), -1)
    return -tf.reduce_sum(actions * tf.nn.log_softmax(guesses), -1)


def blind_guess(actions: Tensor, continuous: bool) -> Tensor:
    """Return the best guess [A] at actions [N, A] that ignores the observations: their mean."""
    mean = tf.reduce_mean(actions, 0)
    return mean if continuous else tf.math.log(mean + 1e-3)


def accuracy(guesses: Tensor, actions: Tensor) -> Tensor:
    """Return [N]: 1 where the likeliest of the guesses [N, A] is the one-hot action, or else 0."""
    return tf.cast(tf.equal(tf.argmax(guesses, 1), tf.argmax(actions, 1)), tf.float32)


def inverse_metrics(guesses: Tensor, actions: Tensor, continuous: bool) -> dict[str, Tensor]:
    """Compare an inverse model's guesses [N, A] with the blind guess.

    Returns:
        Each [N]: `inverse_loss`, the blind guess's `inverse_baseline_loss`, and their difference,
        `inverse_gain`. Discrete actions also get an `_accuracy` beside each `_loss`.
    """
    blind = tf.zeros_like(guesses) + blind_guess(actions, continuous)
    metrics = {}
    for name, guess in (("inverse", guesses), ("inverse_baseline", blind)):
        metrics[f"{name}_loss"] = action_loss(guess, actions, continuous)
        if not continuous:
            metrics[f"{name}_accuracy"] = accuracy(guess, actions)
    metrics["inverse_gain"] = metrics["inverse_baseline_loss"] - metrics["inverse_loss"]
    return metrics


def for_display(guesses: Tensor, continuous: bool) -> Tensor:
    """Return guesses [N, A] as the panel shows them: probabilities, or the actions themselves."""
    return guesses if continuous else tf.nn.softmax(guesses)
