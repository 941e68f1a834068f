"""Adam, RMSProp and Muon, on a network's weights as one vector.

Adam is from Kingma and Ba 2015, RMSProp is what Mnih et al. 2016 shared between A3C's workers, and
Muon is from Jordan et al. 2024. The first two are TensorFlow's fused updates, since Keras's
optimisers make a dozen passes over the weights.
"""

import functools
import math
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from mario_a3c.networks.network import flatten
from mario_a3c.runtime import Graph, Tensor, building, tf
from mario_a3c.storage.agent_file import SLOTS

_BETA1 = 0.9  # the decay of the gradient's running mean
_BETA2 = 0.999  # the decay of its running square
_ADAM_EPSILON = 1e-5  # added outside the root

_RMSPROP_DECAY = 0.99
_RMSPROP_EPSILON = 1e-8  # added under the root

_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_ITERATIONS = 5
_ADAMS_USUAL_STEP = 0.2  # Muon's steps get this root mean square, so one learning rate suits both
_WEIGHT_DECAY = 0.05  # Muon's steps never shrink, so without this the weights grow for ever


def orthogonalized(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values brought near 1, by Newton-Schulz iteration."""
    rows, columns = matrix.shape
    if rows > columns:  # the Gram matrix of the shorter side is the cheaper one
        return tf.transpose(orthogonalized(tf.transpose(matrix)))
    matrix /= tf.norm(matrix) + 1e-12
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    # Each iteration multiplies the matrix by a polynomial of its Gram matrix. Those are small, so
    # they are multiplied together first, and the matrix itself is multiplied only once.
    gram = tf.matmul(matrix, matrix, transpose_b=True)
    factors = []
    for _ in range(_NEWTON_SCHULZ_ITERATIONS):
        factor = linear * tf.eye(rows) + cubic * gram + quintic * (gram @ gram)
        gram = factor @ gram @ factor
        factors.append(factor)
    return functools.reduce(tf.matmul, [*reversed(factors), matrix])


class _Averages(NamedTuple):
    """A clipped gradient, and the optimiser's state just after it was taken in."""

    gradient: Tensor
    mean: Tensor
    mean_square: Tensor
    count: Tensor


class OptimizedWeights:
    """One network's shared weights, with their optimiser.

    Attributes:
        vector: the weights, flat.
        shapes: each weight's shape, by name.
        slots: the optimiser's state, by the names that a file stores it under.
        rate: the learning rate at the start of the run.
        norm: `norm(gradient)` gives a flat gradient's length.
    """

    def __init__(
        self,
        kind: str,
        weights: dict[str, np.ndarray],
        rate: float,
        max_norm: float,
        hidden_matrices: Collection[str] = (),
    ) -> None:
        """
        Args:
            kind: "adam", "rmsprop" or "muon".
            weights: their first values, by name.
            max_norm: a longer gradient is scaled down to this length.
            hidden_matrices: the names of the weights that Muon moves. It leaves the rest to Adam.
        """
        self.rate = rate
        self.shapes = {name: weight.shape for name, weight in weights.items()}
        self._kind = kind
        self._max_norm = max_norm
        self._hidden_matrices = hidden_matrices
        with building():
            self.vector = tf.Variable(flatten(weights))
            # RMSProp keeps no running mean, but its kernel wants somewhere to write one.
            self._mean = tf.Variable(tf.zeros_like(self.vector))
            self._mean_square = tf.Variable(tf.zeros_like(self.vector))
            self._iterations = tf.Variable(0, dtype=tf.int64)
        averages = {"momentum": self._mean, "velocity": self._mean_square}
        self.slots = {name: averages[name] for name in SLOTS[kind]}
        self.slots["iterations"] = self._iterations
        self.norm = Graph(tf.norm)
        self._take_in = Graph(self._take_gradient_in)
        self._move = Graph(self._move_by_muon)

    def read(self) -> Tensor:
        """Return the weights, flat. `read_value` would take five times as long."""
        return tf.raw_ops.ReadVariableOp(resource=self.vector.handle, dtype=tf.float32)

    def apply(
        self, gradient: Tensor, norm: np.float32, rate: np.float32, lock: AbstractContextManager
    ) -> None:
        """Clip a flat gradient of this norm, and take a step.

        Only the running averages need the lock. Muon's step is most of the work, so several
        workers may compute theirs at once, and TensorFlow subtracts each of them whole.
        """
        with lock:
            averages = self._take_in(gradient, norm, rate)
        if averages:
            self._move(averages, rate)

    def _take_gradient_in(self, gradient: Tensor, norm: Tensor, rate: Tensor) -> _Averages | None:
        """Update the running averages. Adam and RMSProp step too, and Muon returns them."""
        clipped = gradient * (self._max_norm / tf.maximum(norm, self._max_norm))
        count = tf.cast(self._iterations.assign_add(1), tf.float32)
        if self._kind == "muon":
            mean = _BETA1 * self._mean + (1 - _BETA1) * clipped
            mean_square = _BETA2 * self._mean_square + (1 - _BETA2) * clipped**2
            self._mean.assign(mean)
            self._mean_square.assign(mean_square)
            return _Averages(clipped, mean, mean_square, count)
        if self._kind == "adam":
            self._apply_adam(clipped, rate, count)
        else:
            self._apply_rmsprop(clipped, rate)
        return None

    def _apply_adam(self, gradient: Tensor, rate: Tensor, count: Tensor) -> None:
        tf.raw_ops.ResourceApplyAdam(
            var=self.vector.handle,
            m=self._mean.handle,
            v=self._mean_square.handle,
            grad=gradient,
            lr=rate,
            beta1=_BETA1,
            beta2=_BETA2,
            beta1_power=_BETA1**count,
            beta2_power=_BETA2**count,
            epsilon=_ADAM_EPSILON,
        )

    def _apply_rmsprop(self, gradient: Tensor, rate: Tensor) -> None:
        tf.raw_ops.ResourceApplyRMSProp(
            var=self.vector.handle,
            mom=self._mean.handle,
            ms=self._mean_square.handle,
            grad=gradient,
            lr=rate,
            rho=_RMSPROP_DECAY,
            momentum=0.0,
            epsilon=_RMSPROP_EPSILON,
        )

    def _move_by_muon(self, averages: _Averages, rate: Tensor) -> list[Tensor]:
        """A hidden matrix follows Nesterov's momentum, and the other weights Adam's step."""
        gradients = self._by_name(averages.gradient)
        means = self._by_name(averages.mean)
        mean_squares = self._by_name(averages.mean_square)
        steps = []
        for name, weights in self._by_name(self.vector).items():
            if name in self._hidden_matrices:
                momentum = _BETA1 * means[name] + (1 - _BETA1) * gradients[name]
                steps.append(_muon_step(weights, momentum, self.shapes[name]))
            else:
                steps.append(_adam_step(means[name], mean_squares[name], averages.count))
        self.vector.assign_sub(rate * tf.concat(steps, 0))
        return []

    def _by_name(self, flat: Tensor) -> dict[str, Tensor]:
        """Split a vector into a flat piece for each weight."""
        names = sorted(self.shapes)
        sizes = [math.prod(self.shapes[name]) for name in names]
        return dict(zip(names, tf.split(flat, sizes), strict=True))


def _adam_step(mean: Tensor, mean_square: Tensor, count: Tensor) -> Tensor:
    """Return Adam's step from the gradient's running averages, corrected for their start at 0."""
    deviation = tf.sqrt(mean_square / (1 - _BETA2**count)) + _ADAM_EPSILON
    return mean / (1 - _BETA1**count) / deviation


def _muon_step(weights: Tensor, momentum: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Return a step that moves a kernel about equally far in every direction of its gradient.

    The tensors are flat, and `shape` is the kernel's. A convolution's counts as a matrix with a
    column for each filter.
    """
    matrix_shape = (math.prod(shape[:-1]), shape[-1])
    matrix = tf.reshape(momentum, matrix_shape)
    scale = _ADAMS_USUAL_STEP * math.sqrt(max(matrix_shape))
    # A kernel that no gradient reaches does not decay either.
    decay = _WEIGHT_DECAY * tf.sign(tf.norm(matrix))
    return scale * tf.reshape(orthogonalized(matrix), [-1]) + decay * weights
