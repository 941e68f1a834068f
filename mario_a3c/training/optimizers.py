"""Adam, RMSProp and Muon, on a network's weights as one vector."""

import math
from collections.abc import Collection

import numpy as np

from mario_a3c.networks.network import flatten
from mario_a3c.runtime import Graph, Tensor, building, tf
from mario_a3c.storage.agent_file import SLOTS

_ADAM = {"beta1": 0.9, "beta2": 0.999, "epsilon": 1e-5}  # added outside the root
_RMSPROP = {"rho": 0.99, "momentum": 0.0, "epsilon": 1e-8}  # added under the root

_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # Jordan et al. 2024
_ADAMS_USUAL_STEP = 0.2  # so that one learning rate suits both
_WEIGHT_DECAY = 0.05  # Muon's steps never shrink, so the weights would grow without end


def orthogonalized(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return tf.transpose(orthogonalized(tf.transpose(matrix)))
    matrix /= tf.norm(matrix) + 1e-12
    linear, cubic, quintic = _NEWTON_SCHULZ
    identity = tf.eye(matrix.shape[0])
    for _ in range(_ITERATIONS):
        gram = tf.matmul(matrix, matrix, transpose_b=True)
        matrix = (linear * identity + cubic * gram + quintic * (gram @ gram)) @ matrix
    return matrix


class OptimizedWeights:
    """Adam and RMSProp are TensorFlow's fused updates, since Keras's make a dozen passes."""

    def __init__(
        self,
        kind: str,
        weights: dict[str, np.ndarray],
        rate: float,
        max_norm: float,
        hidden_matrices: Collection[str] = (),
    ) -> None:
        """Muon moves the `hidden_matrices`, and leaves biases and heads to Adam."""
        self.rate = rate
        self.shapes = {name: weight.shape for name, weight in weights.items()}
        self._kind, self._max_norm, self._matrices = kind, max_norm, hidden_matrices
        with building():
            self.vector = tf.Variable(flatten(weights))
            blanks = {name: tf.Variable(tf.zeros_like(self.vector)) for name in SLOTS["adam"]}
            self.slots = {name: blanks[name] for name in SLOTS[kind]}
            self.slots["iterations"] = tf.Variable(0, dtype=tf.int64)
        self._averages = list(blanks.values())  # RMSProp's kernel wants an unused momentum
        self.norm = Graph(tf.norm)
        self.apply = Graph(self._apply)

    def _apply(self, gradient: Tensor, norm: Tensor, rate: Tensor) -> list[Tensor]:
        step = {"lr": rate, "grad": gradient * (self._max_norm / tf.maximum(norm, self._max_norm))}
        count = tf.cast(self.slots["iterations"].assign_add(1), tf.float32)
        vector, momentum, velocity = (each.handle for each in (self.vector, *self._averages))
        if self._kind == "muon":
            self.vector.assign_sub(rate * self._muon_step(step["grad"], count))
        elif self._kind == "adam":
            powers = {f"{name}_power": _ADAM[name] ** count for name in ("beta1", "beta2")}
            tf.raw_ops.ResourceApplyAdam(
                var=vector, m=momentum, v=velocity, **step, **powers, **_ADAM
            )
        else:
            tf.raw_ops.ResourceApplyRMSProp(
                var=vector, mom=momentum, ms=velocity, **step, **_RMSPROP
            )
        return []

    def _muon_step(self, gradient: Tensor, count: Tensor) -> Tensor:
        """Move a matrix about equally far in every direction that its gradient has."""
        beta1, beta2, epsilon = _ADAM.values()
        momentum, velocity = self._averages
        mean = momentum.assign(beta1 * momentum + (1 - beta1) * gradient)
        square = velocity.assign(beta2 * velocity + (1 - beta2) * gradient**2)
        names, steps = sorted(self.shapes), []
        sizes = [math.prod(self.shapes[name]) for name in names]
        wholes = (tf.split(each, sizes) for each in (self.vector, gradient, mean, square))
        for name, weights, newest, first, second in zip(names, *wholes, strict=True):
            if name not in self._matrices:
                spread = tf.sqrt(second / (1 - beta2**count)) + epsilon
                steps.append(first / (1 - beta1**count) / spread)
                continue
            sides = math.prod(self.shapes[name][:-1]), self.shapes[name][-1]
            ahead = tf.reshape(beta1 * first + (1 - beta1) * newest, sides)  # Nesterov's
            size = _ADAMS_USUAL_STEP * math.sqrt(max(sides))
            decay = _WEIGHT_DECAY * tf.sign(tf.norm(ahead))  # none, if no gradient reaches it
            steps.append(size * tf.reshape(orthogonalized(ahead), [-1]) + decay * weights)
        return tf.concat(steps, 0)
