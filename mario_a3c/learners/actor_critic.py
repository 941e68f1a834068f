"""From a rollout to gradients for the policy."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.learners.learner import Model, pull_policy
from mario_a3c.learners.rollouts import Rollout
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.policy import Activations, Policy
from mario_a3c.runtime import Graph, Tensor, tf


class Batch(NamedTuple):
    """Arrays are [T, B, ...]. The memory is that before the first step, so its T is 1."""

    memory: Tensor
    seen: Any  # observations for appo; for a3c, the rollout's activations
    previous: Tensor
    actions: Tensor
    outputs: Tensor  # of the policy that acted
    advantages: Tensor
    returns: Tensor


class Learner:
    def __init__(self, config: Config, policy: Policy, generator: np.random.Generator) -> None:
        self._config, self._policy, self._generator = config, policy, generator
        self._log_probability: Callable[..., Tensor] = losses.log_probability
        self._entropy: Callable[..., Tensor] = losses.entropy
        if policy.spaces.continuous:
            self._log_probability = losses.gaussian_log_probability
            self._entropy = losses.gaussian_entropy
        self._graph = Graph(lambda *arrays: self._gradients(Batch(*arrays)), config.device)

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        for batch in self.batches(rollout, rewards):
            if self._config.algo == "appo":  # the clipped ratio allows for newer weights
                pull_policy(self._policy, model)
            gradients, metrics = self.gradients(batch)
            norms = {name: model.push(name, vector) for name, vector in gradients.items()}
        return metrics | {"grad_norm": norms["policy"]}

    def batches(self, rollout: Rollout, rewards: np.ndarray) -> Iterator[Batch]:
        """Yield the rollout whole for a3c, and in shuffled parts, several times over, for appo."""
        config, whole = self._config, self._whole_batch(rollout, rewards)
        if config.algo == "a3c":
            yield whole
            return
        if not config.lstm:  # with no memory, each step is a sequence of its own
            steps = (array.reshape(1, -1, *array.shape[2:]) for array in whole[1:])
            whole = Batch(self._policy.blank_memory(rewards.size)[None], *steps)
        for _ in range(config.epochs):
            order = self._generator.permutation(whole.actions.shape[1])
            for columns in np.split(order, config.minibatches):
                yield Batch(*(array.take(columns, axis=1) for array in whole))

    def gradients(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, float]]:
        """Return one gradient for each of the policy's networks, and the losses."""
        gradients, metrics = self._graph(*batch)
        return gradients, {name: float(value) for name, value in metrics.items()}

    def _whole_batch(self, rollout: Rollout, rewards: np.ndarray) -> Batch:
        advantages = generalized_advantages(
            rewards,
            rollout.values,
            rollout.next_values,
            rollout.terminated,
            rollout.truncated,
            self._config.gamma,
            self._config.gae_lambda,
        )
        returns = advantages + rollout.values
        if self._config.normalize_advantages:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        reuses = self._config.algo == "appo"
        return Batch(
            rollout.memory[None],
            self._policy.standardize(rollout.observations[:-1]) if reuses else rollout.activations,
            rollout.previous,
            rollout.actions,
            rollout.outputs,
            advantages,
            returns,
        )

    def _activations(self, batch: Batch) -> Activations:
        if self._config.algo == "appo":
            return self._policy.recalled(self._policy.look(batch.seen))
        return self._policy.recalled_steps(batch.seen)

    def _gradients(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        config = self._config
        with tf.GradientTape() as tape:
            outputs, values, _ = self._policy.unroll(
                self._activations(batch), batch.previous, batch.memory[0]
            )
            chosen = self._log_probability(outputs, batch.actions)
            if config.algo == "appo":
                old = self._log_probability(batch.outputs, batch.actions)
                policy_loss = losses.clipped_policy_loss(chosen, old, batch.advantages, config.clip)
            else:
                policy_loss = losses.policy_gradient_loss(chosen, batch.advantages)
            terms = {
                "policy_loss": tf.reduce_mean(policy_loss),
                "value_loss": tf.reduce_mean(losses.value_loss(values, batch.returns)),
                "entropy": tf.reduce_mean(self._entropy(outputs)),
            }
            loss = (
                terms["policy_loss"]
                + config.value_weight * terms["value_loss"]
                - config.entropy_weight * terms["entropy"]
            )
        return flat_gradients(tape, loss, self._policy.networks), terms
