"""Cores: the layer between an encoder and the heads, which may remember earlier steps.

Both kinds are called alike, on T steps of B games.

Args:
    features: [T * B, D], with all games of one step side by side.
    continues: [T, B, 1]: 0 at an episode's first step, and otherwise 1.
    memory: [B, memory_size], from before the first of these steps.

Returns:
    The hidden units [T * B, units], and the memory after the last step.
"""

from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, tf


class DenseCore:
    """One dense layer. Its memory is empty."""

    def __init__(self, network: Network, inputs: int, units: int, activation: str) -> None:
        self.memory_size = 0
        self._layer = network.dense("hidden", inputs, units, activation=activation)

    def __call__(
        self, features: Tensor, continues: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        return self._layer(features), memory


class LstmCore:
    """An LSTM (Hochreiter and Schmidhuber 1997). Its memory is its output and then its cell.

    It is written out because Keras's cannot clear its state in the middle of a sequence.
    """

    def __init__(self, network: Network, inputs: int, units: int) -> None:
        self.memory_size = 2 * units
        self._input = network.dense("lstm_input", inputs, 4 * units, gain=1)
        self._recurrent = network.dense("lstm_recurrent", units, 4 * units, gain=1, use_bias=False)

    def __call__(
        self, features: Tensor, continues: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        output, cell = tf.split(memory, 2, axis=1)
        masks = tf.unstack(continues)
        step_inputs = tf.split(self._input(features), len(masks))
        outputs = []
        for step_input, mask in zip(step_inputs, masks, strict=True):
            gates = step_input + self._recurrent(output * mask)
            input_gate, forget_gate, candidate, output_gate = tf.split(gates, 4, axis=1)
            # The forget gate's bias of 1 makes an untrained cell remember.
            kept = tf.sigmoid(forget_gate + 1) * cell * mask
            cell = kept + tf.sigmoid(input_gate) * tf.tanh(candidate)
            output = tf.sigmoid(output_gate) * tf.tanh(cell)
            outputs.append(output)
        return tf.concat(outputs, 0), tf.concat([output, cell], 1)
