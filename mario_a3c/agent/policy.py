"""The actor-critic network."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mario_a3c.agent.network import Network, contrast
from mario_a3c.agent.sampling import NO_ACTION
from mario_a3c.config import Config
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.storage.shapes import PAPER_FILTERS


class Decision(NamedTuple):
    logits: np.ndarray  # [B, A]
    values: np.ndarray  # [B]
    memory: Tensor  # [B, M]
    activations: list[Tensor]


class Policy(Network):
    """Convolutions and the previous action, into an LSTM or a dense layer, into two heads."""

    def __init__(self, config: Config, action_count: int) -> None:
        super().__init__(config.device, config.seed)
        self.action_count = action_count
        self._lstm, hidden = config.lstm, config.hidden_size
        self._memory_size = 2 * hidden if config.lstm else 0
        shape = (config.frame_size, config.frame_size, config.frame_stack)
        self.vision = self.encoder(shape, PAPER_FILTERS)
        inputs = self.vision.size + action_count
        if config.lstm:
            self._input = self.dense("lstm_input", inputs, 4 * hidden, gain=1)
            self._recurrent = self.dense("lstm_recurrent", hidden, 4 * hidden, 1, use_bias=False)
        else:
            self._input = self.dense("hidden", inputs, hidden, activation="relu")
        self._actor = self.dense("actor", hidden, action_count, gain=0.01)
        self._critic = self.dense("critic", hidden, 1, gain=1)
        self._steps: dict[int, Graph] = defaultdict(lambda: Graph(self._one_step, config.device))

    def blank_memory(self, batch: int) -> np.ndarray:
        return np.zeros((batch, self._memory_size), np.float32)

    def look(self, observations: Tensor) -> list[Tensor]:
        """From observations [T, B, ...], return the encoder's activations, each [T * B, ...]."""
        return self.vision.activations(
            contrast(tf.reshape(observations, (-1, *observations.shape[2:])))
        )

    def unroll(
        self, activations: list[Tensor], previous_actions: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For previous actions [T, B], return logits [T, B, A], values [T, B] and the memory."""
        steps, batch = previous_actions.shape
        features = self.vision.features(activations)
        actions = tf.one_hot(tf.reshape(previous_actions, [-1]), self.action_count)
        hidden = self._input(tf.concat([features, actions], 1))
        if self._lstm:
            hidden, memory = self._remember(hidden, previous_actions, memory)
        logits = tf.reshape(self._actor(hidden), (steps, batch, -1))
        return logits, tf.reshape(self._critic(hidden), (steps, batch)), memory

    def _remember(
        self, inputs: Tensor, previous_actions: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Keras's LSTM cannot clear its state within a sequence, so the cell is written out."""
        kept = tf.unstack(tf.cast(tf.not_equal(previous_actions, NO_ACTION), tf.float32)[..., None])
        output, cell = tf.split(memory, 2, axis=1)
        outputs = []
        for step_input, keep in zip(tf.split(inputs, len(kept)), kept, strict=True):
            gates = step_input + self._recurrent(output * keep)
            write, forget, candidate, show = tf.split(gates, 4, axis=1)
            # The 1 makes a new cell remember by default.
            cell = tf.sigmoid(forget + 1) * cell * keep + tf.sigmoid(write) * tf.tanh(candidate)
            output = tf.sigmoid(show) * tf.tanh(cell)
            outputs.append(output)
        return tf.concat(outputs, 0), tf.concat([output, cell], 1)

    def _one_step(self, observations: Tensor, previous_actions: Tensor, memory: Tensor) -> Decision:
        activations = self.look(observations[None])
        logits, values, memory = self.unroll(activations, previous_actions[None], memory)
        return Decision(logits[0], values[0], memory, activations)

    def decide(
        self, observations: np.ndarray, previous_actions: np.ndarray, memory: Tensor
    ) -> Decision:
        """Look at one step of a batch."""
        step = self._steps[len(observations)](observations, previous_actions, memory)
        return step._replace(logits=step.logits.numpy(), values=step.values.numpy())
