"""The actor and the critic, as one network or as two."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.distributions import Distribution, distribution_for
from mario_a3c.networks.encoders import Encoder
from mario_a3c.networks.network import Network, contrast
from mario_a3c.networks.settings import convolutions
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.storage.shapes import action_inputs, policy_heads, policy_widths

Activations = dict[str, list[Tensor]]  # of each network's encoder

_FIRST_DEVIATION = 1.0  # of a continuous action, which runs from -1 to 1


class Decision(NamedTuple):
    outputs: np.ndarray  # [B, O], as the distribution takes them
    values: np.ndarray  # [B], or [B, V] if the policy has several
    memory: Tensor  # [B, M]
    activations: Activations


class Tower(Network):
    """An encoder and the previous action, into an LSTM or a dense layer, into one head or two."""

    def __init__(self, config: Config, spaces: Spaces, heads: dict[str, int], seed: int) -> None:
        super().__init__(config.device, seed)
        self._lstm, hidden = config.lstm, config.hidden_size
        if spaces.vector_size:
            self.vision, activation = Encoder([], spaces.vector_size), "tanh"
        else:
            self.vision = self.encoder(config.frame_shape, convolutions(config.conv_layers))
            activation = "relu"
        self._dense, size = self.dense_stack(
            self.vision.size, policy_widths(config, spaces), activation
        )
        inputs = size + action_inputs(config, spaces)
        if config.lstm:
            self._input = self.dense("lstm_input", inputs, 4 * hidden, gain=1)
            self._recurrent = self.dense("lstm_recurrent", hidden, 4 * hidden, 1, use_bias=False)
        else:
            self._input = self.dense("hidden", inputs, hidden, activation=activation)
        # Small weights make a choice among several start even.
        self._heads = {
            name: self.dense(name, hidden, units, 1 if (name, units) == ("critic", 1) else 0.01)
            for name, units in heads.items()
        }
        self._log_deviations = None
        if spaces.continuous and "actor" in heads:
            first = np.full(spaces.action_size, math.log(_FIRST_DEVIATION), np.float32)
            self._log_deviations = self.vector("actor/log_deviation", first)

    def unroll(
        self, activations: list[Tensor], previous: Tensor, memory: Tensor
    ) -> tuple[dict[str, Tensor], Tensor]:
        """For previous actions [T, B, A + 1], return each head's [T * B, ...], and the memory."""
        features = self._dense(self.vision.features(activations))
        actions = tf.reshape(previous, (features.shape[0], -1))[:, :-1]
        hidden = self._input(tf.concat([features, actions], 1))
        if self._lstm:
            hidden, memory = self._remember(hidden, tf.unstack(previous[..., -1:]), memory)
        heads = {name: head(hidden) for name, head in self._heads.items()}
        if self._log_deviations is not None:
            means = heads["actor"]
            heads["actor"] = tf.concat([means, tf.zeros_like(means) + self._log_deviations], 1)
        return heads, memory

    def _remember(
        self, inputs: Tensor, kept: list[Tensor], memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Keras's LSTM cannot clear its state within a sequence, so the cell is written out."""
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


class Policy:
    def __init__(
        self, config: Config, spaces: Spaces, distribution: Distribution | None = None
    ) -> None:
        self.spaces, self.distribution = spaces, distribution or distribution_for(spaces)
        self.networks = {
            name: Tower(config, spaces, heads, config.seed + 2 * number)  # curiosity takes + 1
            for number, (name, heads) in enumerate(policy_heads(config, spaces).items())
        }
        self.observation_moments = Moments()
        self._memory_size = 2 * config.hidden_size * len(self.networks) if config.lstm else 0
        self._steps: dict[int, Graph] = defaultdict(lambda: Graph(self._one_step, config.device))

    def blank_memory(self, batch: int) -> np.ndarray:
        return np.zeros((batch, self._memory_size), np.float32)

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        """Return observations as every network takes them in. Frames stay as they are."""
        if not self.spaces.vector_size:
            return observations
        return self.observation_moments.standardize(observations)

    def look(self, observations: Tensor) -> Activations:
        """From standardised observations [T, B, ...], return activations, each [T * B, ...]."""
        rows = tf.reshape(observations, (-1, *observations.shape[2:]))
        rows = rows if self.spaces.vector_size else contrast(rows)
        return {name: tower.vision.activations(rows) for name, tower in self.networks.items()}

    def recalled(self, activations: Activations) -> Activations:
        return {name: self.networks[name].vision.recalled(a) for name, a in activations.items()}

    def recalled_steps(self, steps: list[Activations]) -> Activations:
        """A learner that has the weights that acted need not encode a frame again."""
        return self.recalled(tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), *steps))

    def unroll(
        self, activations: Activations, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For previous actions [T, B, A + 1], return outputs [T, B, O], values [T, B], memory."""
        steps, batch, _ = previous.shape
        heads: dict[str, Tensor] = {}
        memories = tf.split(memory, len(self.networks), axis=1)
        for index, (name, tower) in enumerate(self.networks.items()):
            own, memories[index] = tower.unroll(activations[name], previous, memories[index])
            heads |= own
        outputs = tf.reshape(heads["actor"], (steps, batch, -1))
        return outputs, tf.reshape(heads["critic"], (steps, batch)), tf.concat(memories, 1)

    def _one_step(self, observations: Tensor, previous: Tensor, memory: Tensor) -> Decision:
        activations = self.look(observations[None])
        outputs, values, memory = self.unroll(activations, previous[None], memory)
        return Decision(outputs[0], values[0], memory, activations)

    def decide(self, observations: np.ndarray, previous: np.ndarray, memory: Tensor) -> Decision:
        """Look at one step of a batch, as the environments gave it."""
        step = self._steps[len(observations)](self.standardize(observations), previous, memory)
        return step._replace(outputs=step.outputs.numpy(), values=step.values.numpy())
