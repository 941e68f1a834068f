"""The actor and the critic of A3C (Mnih et al. 2016), as one network or as two.

    observation -> encoder -+-> core (dense, or an LSTM) -+-> actor: a distribution over actions
    previous action --------+                             +-> critic: the reward still to come

There are T steps of B games, and A actions. The actor has O outputs: A logits, or for continuous
actions A means and A log deviations. The memory has M numbers, and M is 0 without an LSTM.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.spaces import PLANE_UNIT, Spaces
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.cores import DenseCore, LstmCore
from mario_a3c.networks.distributions import Distribution, distribution_for
from mario_a3c.networks.encoders import contrast, policy_encoder
from mario_a3c.networks.network import Network
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.network import NetworkSettings

_FIRST_DEVIATION = 1.0  # of a continuous action, which runs from -1 to 1
_EVEN_GAIN = 0.01  # small first weights, so that a choice among several starts even

ViewWrapper = Callable[[np.ndarray], np.ndarray]  # changes observations, and keeps their shape


class Decision(NamedTuple):
    """What the policy makes of one step of each game."""

    outputs: np.ndarray  # [B, O], from which the distribution draws actions
    values: np.ndarray  # [B], or [B, V] if the policy has V kinds of value
    memory: Tensor  # [B, M], for the next step


def network_input(observations: Tensor, spaces: Spaces) -> Tensor:
    """From a `Policy.view` [..., *shape] to the float32 rows that an encoder takes, [N, *shape]."""
    rows = tf.reshape(observations, (-1, *spaces.shape))
    if spaces.vector_size:
        return rows
    if spaces.planes:
        return tf.cast(rows, tf.float32) * (1 / PLANE_UNIT)
    return contrast(rows)


class Tower(Network):
    """One network of a policy: an encoder, a core, and linear heads."""

    def __init__(
        self,
        settings: NetworkSettings,
        spaces: Spaces,
        heads: dict[str, int],
        previous_size: int,
        seed: int,
    ) -> None:
        """
        Args:
            heads: the number of outputs of each head, by name.
            previous_size: the width of the previous action, which joins the encoder's features.
        """
        super().__init__(seed)
        activation = "tanh" if spaces.vector_size else "relu"
        self._encoder = policy_encoder(self, spaces.shape, settings, activation)

        core_inputs = self._encoder.size + previous_size
        self.core: DenseCore | LstmCore
        if settings.lstm:
            self.core = LstmCore(self, core_inputs, settings.hidden_size)
        else:
            self.core = DenseCore(self, core_inputs, settings.hidden_size, activation)

        self._heads = {}
        for name, units in heads.items():
            is_one_value = name == "critic" and units == 1
            gain = 1 if is_one_value else _EVEN_GAIN
            self._heads[name] = self.head(name, settings.hidden_size, units, gain)

        # A continuous action's deviation is learned, but does not depend on the observation.
        self._log_deviations = None
        if spaces.continuous and "actor" in heads:
            first = np.full(spaces.action_size, math.log(_FIRST_DEVIATION), np.float32)
            self._log_deviations = self.vector("actor/log_deviation", first)

    def unroll(
        self, inputs: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[dict[str, Tensor], Tensor]:
        """Run T steps of B games.

        Args:
            inputs: [T * B, *shape], from `network_input`.
            previous: [T, B, previous_size + 1], from `Distribution.as_previous`.
            memory: [B, core.memory_size], from before the first step.

        Returns:
            Each head's outputs [T, B, units] by name, and the memory after the last step.
        """
        previous_actions = tf.reshape(previous, (inputs.shape[0], -1))[:, :-1]
        features = tf.concat([self._encoder(inputs), previous_actions], 1)
        continues = previous[..., -1:]
        hidden, memory = self.core(features, continues, memory)
        outputs = {name: head(hidden) for name, head in self._heads.items()}
        if self._log_deviations is not None:
            means = outputs["actor"]
            log_deviations = tf.zeros_like(means) + self._log_deviations
            outputs["actor"] = tf.concat([means, log_deviations], 1)
        by_step = (*previous.shape[:2], -1)
        return {name: tf.reshape(rows, by_step) for name, rows in outputs.items()}, memory


class Policy:
    """What acts and is trained. `decide` plays one step, and `unroll` replays many for a loss."""

    def __init__(self, spaces: Spaces, networks: dict[str, Tower], actions: Distribution) -> None:
        self.spaces = spaces
        self.networks = networks  # "policy", and "critic" if that has a network of its own
        self.distribution = actions
        self.statistics: dict[str, Any] = {}  # by the names in `maths/shared_statistics.py`
        self.view_wrapper: ViewWrapper | None = None
        self._memory_size = sum(tower.core.memory_size for tower in networks.values())
        self._traced_step = Graph(self._one_step)

    def blank_memory(self, batch: int) -> np.ndarray:
        """Return the memory of games that have yet to start, [batch, M]."""
        return np.zeros((batch, self._memory_size), np.float32)

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        """Standardise vectors by their running mean and deviation. Frames stay as they are."""
        if not self.spaces.vector_size:
            return observations
        return self.statistics.get("observation", Moments()).standardize(observations)

    def view(self, observations: np.ndarray) -> np.ndarray:
        """From observations [..., *shape], as the games gave them, to what `unroll` takes."""
        if self.view_wrapper:
            observations = self.view_wrapper(observations)
        return self.standardize(observations)

    def unroll(
        self, observations: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Run T steps of B games, in operations that a gradient can pass through.

        Args:
            observations: [T, B, *shape], from `view`.
            previous: [T, B, A + 1], from `distribution.as_previous`; zeros start an episode.
            memory: [B, M], from before the first step.

        Returns:
            The actor's outputs [T, B, O], the critic's values [T, B], and the memory [B, M] after
            the last step.
        """
        inputs = network_input(observations, self.spaces)
        memories = tf.split(memory, len(self.networks), axis=1)
        heads: dict[str, Tensor] = {}
        next_memories = []
        for tower, tower_memory in zip(self.networks.values(), memories, strict=True):
            outputs, next_memory = tower.unroll(inputs, previous, tower_memory)
            heads |= outputs
            next_memories.append(next_memory)
        return heads["actor"], heads["critic"][..., 0], tf.concat(next_memories, 1)

    def decide(self, observations: np.ndarray, previous: np.ndarray, memory: Tensor) -> Decision:
        """Run one step of B games.

        Args:
            observations: [B, *shape], as the games gave them.
            previous: [B, A + 1], from `distribution.as_previous` or `no_previous`.
            memory: [B, M], from the last decision or `blank_memory`.
        """
        step = self._traced_step(self.view(observations), previous, memory)
        return Decision(step.outputs.numpy(), step.values.numpy(), step.memory)

    def _one_step(self, observations: Tensor, previous: Tensor, memory: Tensor) -> Decision:
        outputs, values, memory = self.unroll(observations, previous[None], memory)
        return Decision(outputs[0], values[0], memory)


def actor_critic(settings: NetworkSettings, spaces: Spaces, seed: int) -> Policy:
    """Return a policy with new weights, which the seed fixes."""
    actions = spaces.action_size
    if settings.separate_critic:
        towers = {
            "policy": Tower(settings, spaces, {"actor": actions}, actions, seed),
            # Curiosity has seed + 1.
            "critic": Tower(settings, spaces, {"critic": 1}, actions, seed + 2),
        }
    else:
        towers = {"policy": Tower(settings, spaces, {"actor": actions, "critic": 1}, actions, seed)}
    return Policy(spaces, towers, distribution_for(spaces))
