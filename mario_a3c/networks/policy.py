"""The actor and the critic, as one network or as two."""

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

ViewWrapper = Callable[[np.ndarray], np.ndarray]  # changes observations, and keeps their shape


class Decision(NamedTuple):
    outputs: np.ndarray  # [B, O], as the distribution takes them
    values: np.ndarray  # [B], or [B, V] if the policy has several
    memory: Tensor  # [B, M]


def network_input(observations: Tensor, spaces: Spaces) -> Tensor:
    """From standardised observations [..., *shape] to what an encoder takes, [N, *shape]."""
    rows = tf.reshape(observations, (-1, *spaces.shape))
    if spaces.planes:
        return tf.cast(rows, tf.float32) * (1 / PLANE_UNIT)
    return rows if spaces.vector_size else contrast(rows)


class Tower(Network):
    """An encoder and the previous action, into a core, into heads."""

    def __init__(
        self,
        settings: NetworkSettings,
        spaces: Spaces,
        heads: dict[str, int],
        previous_size: int,
        seed: int,
    ) -> None:
        super().__init__(seed)
        activation, hidden = "tanh" if spaces.vector_size else "relu", settings.hidden_size
        self._encoder = policy_encoder(self, spaces.shape, settings, activation)
        core = LstmCore if settings.lstm else DenseCore
        self.core = core(self, self._encoder.size + previous_size, hidden, activation)
        # Small weights make a choice among several start even.
        self._outputs = {
            name: self.head(name, hidden, units, 1 if (name, units) == ("critic", 1) else 0.01)
            for name, units in heads.items()
        }
        self._log_deviations = None
        if spaces.continuous and "actor" in heads:
            first = np.full(spaces.action_size, math.log(_FIRST_DEVIATION), np.float32)
            self._log_deviations = self.vector("actor/log_deviation", first)

    def unroll(
        self, inputs: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[dict[str, Tensor], Tensor]:
        """For previous actions [T, B, A + 1], return each head's [T, B, ...], and the memory."""
        actions = tf.reshape(previous, (inputs.shape[0], -1))[:, :-1]
        features = tf.concat([self._encoder(inputs), actions], 1)
        hidden, memory = self.core(features, previous[..., -1:], memory)
        heads = {name: head(hidden) for name, head in self._outputs.items()}
        if self._log_deviations is not None:
            means = heads["actor"]
            heads["actor"] = tf.concat([means, tf.zeros_like(means) + self._log_deviations], 1)
        shape = (*previous.shape[:2], -1)
        return {name: tf.reshape(rows, shape) for name, rows in heads.items()}, memory


class Policy:
    def __init__(self, spaces: Spaces, networks: dict[str, Tower], actions: Distribution) -> None:
        self.spaces, self.networks, self.distribution = spaces, networks, actions
        self.statistics: dict[str, Any] = {}  # of `STATISTICS`
        self.view_wrapper: ViewWrapper | None = None
        self._memory_size = sum(tower.core.memory_size for tower in networks.values())
        self._deciding = Graph(self._one_step)

    def blank_memory(self, batch: int) -> np.ndarray:
        return np.zeros((batch, self._memory_size), np.float32)

    def standardize(self, observations: np.ndarray) -> np.ndarray:
        """Return observations as every network takes them in. Frames stay as they are."""
        if not self.spaces.vector_size:
            return observations
        return self.statistics.get("observation", Moments()).standardize(observations)

    def view(self, observations: np.ndarray) -> np.ndarray:
        """Return them as `unroll` takes them in."""
        if self.view_wrapper:
            observations = self.view_wrapper(observations)
        return self.standardize(observations)

    def unroll(
        self, observations: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From a `view` [T, B, ...]: outputs [T, B, O], values [T, B], and the memory."""
        inputs, heads = network_input(observations, self.spaces), dict[str, Tensor]()
        memories = tf.split(memory, len(self.networks), axis=1)
        for index, tower in enumerate(self.networks.values()):
            own, memories[index] = tower.unroll(inputs, previous, memories[index])
            heads |= own
        return heads["actor"], heads["critic"][..., 0], tf.concat(memories, 1)

    def _one_step(self, observations: Tensor, previous: Tensor, memory: Tensor) -> Decision:
        outputs, values, memory = self.unroll(observations, previous[None], memory)
        return Decision(outputs[0], values[0], memory)

    def decide(self, observations: np.ndarray, previous: np.ndarray, memory: Tensor) -> Decision:
        """Look at one step of a batch, as the environments gave it."""
        step = self._deciding(self.view(observations), previous, memory)
        return Decision(step.outputs.numpy(), step.values.numpy(), step.memory)


def actor_critic(settings: NetworkSettings, spaces: Spaces, seed: int) -> Policy:
    actor, critic = {"actor": spaces.action_size}, {"critic": 1}
    heads = {"policy": actor, "critic": critic}
    if not settings.separate_critic:
        heads = {"policy": actor | critic}
    towers = {
        name: Tower(settings, spaces, own, spaces.action_size, seed + 2 * number)  # + 1: curiosity
        for number, (name, own) in enumerate(heads.items())
    }
    return Policy(spaces, towers, distribution_for(spaces))
