"""Teaches the policy the actions that routes took."""

import numpy as np

from mario_a3c.agent.actor import Rollout
from mario_a3c.agent.model import Model
from mario_a3c.agent.network import flat_gradients
from mario_a3c.agent.policy import Policy
from mario_a3c.config import Config
from mario_a3c.maths.losses import log_probability
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.search.replay import Replayed

_WINDOW, _WINDOWS = 4, 32  # a batch is this many runs of consecutive steps


class Imitation:
    """For the run's first `imitation_steps`, this adds one update to each rollout's."""

    def __init__(
        self, config: Config, policy: Policy, examples: Replayed, generator: np.random.Generator
    ) -> None:
        self._config, self._policy, self._generator = config, policy, generator
        self._examples = examples
        self._graph = Graph(self._gradient, config.device)

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        if model.count(0) >= self._config.imitation_steps:
            return {}
        observations, actions, _ = self._examples
        firsts = self._generator.integers(1, len(actions) - _WINDOW, _WINDOWS)
        steps = firsts + np.arange(_WINDOW)[:, None]
        previous = self._policy.distribution.as_previous(actions[steps - 1])
        self._policy.networks["policy"].load(model.pull("policy"))
        gradient, loss = self._graph(observations[steps], previous, actions[steps])
        model.push("policy", gradient)
        return {"imitation_loss": float(loss)}

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        policy = self._policy
        with tf.GradientTape() as tape:
            seen = policy.recalled(policy.look(observations))
            logits, *_ = policy.unroll(seen, previous, policy.blank_memory(_WINDOWS))
            loss = -tf.reduce_mean(log_probability(logits, actions))
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], loss
