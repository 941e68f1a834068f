"""Cores, which stand between an encoder and the heads, and may remember.

Each takes features [T * B, D], `goes_on` [T, B, 1], which is 0 at an episode's first step, and its
memory [B, M]. It returns [T * B, units], and its new memory.
"""

from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, tf


class DenseCore:
    def __init__(self, network: Network, inputs: int, units: int, activation: str) -> None:
        self.memory_size = 0
        self._layer = network.dense("hidden", inputs, units, activation=activation)

    def __call__(self, features: Tensor, goes_on: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self._layer(features), memory


class LstmCore:
    """Keras's LSTM cannot clear its state within a sequence, so the cell is written out."""

    def __init__(self, network: Network, inputs: int, units: int, activation: str) -> None:
        self.memory_size = 2 * units
        self._input = network.dense("lstm_input", inputs, 4 * units, gain=1)
        self._recurrent = network.dense("lstm_recurrent", units, 4 * units, 1, use_bias=False)

    def __call__(self, features: Tensor, goes_on: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        output, cell = tf.split(memory, 2, axis=1)
        kept, outputs = tf.unstack(goes_on), []
        for step_input, keep in zip(tf.split(self._input(features), len(kept)), kept, strict=True):
            gates = step_input + self._recurrent(output * keep)
            write, forget, candidate, show = tf.split(gates, 4, axis=1)
            # The 1 makes a new cell remember by default.
            cell = tf.sigmoid(forget + 1) * cell * keep + tf.sigmoid(write) * tf.tanh(candidate)
            output = tf.sigmoid(show) * tf.tanh(cell)
            outputs.append(output)
        return tf.concat(outputs, 0), tf.concat([output, cell], 1)
