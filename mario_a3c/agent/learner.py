"""From a rollout to gradients for the policy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.agent.actor import Rollout
from mario_a3c.agent.policy import Policy
from mario_a3c.config import Config
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.runtime import Graph, Tensor, tf


class Batch(NamedTuple):
    """Arrays are [T, B, ...]. The memory is that before the first step, so its T is 1."""

    memory: Tensor
    seen: Any  # observations for appo; for a3c, the rollout's activations
    previous_actions: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


class Learner:
    def __init__(self, config: Config, policy: Policy, generator: np.random.Generator) -> None:
        self._config, self._policy, self._generator = config, policy, generator
        self._graph = Graph(lambda *arrays: self._gradient(Batch(*arrays)), config.device)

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

    def gradient(self, batch: Batch) -> tuple[Tensor, dict[str, float]]:
        gradient, metrics = self._graph(*batch)
        return gradient, {name: float(value) for name, value in metrics.items()}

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
        chosen = np.take_along_axis(rollout.log_policy, rollout.actions[..., None], -1)[..., 0]
        return Batch(
            rollout.memory[None],
            rollout.activations if self._config.algo == "a3c" else rollout.observations[:-1],
            rollout.previous_actions,
            rollout.actions,
            chosen,
            advantages,
            returns,
        )

    def _activations(self, batch: Batch) -> list[Tensor]:
        if self._config.algo == "appo":
            return self._policy.vision.recalled(self._policy.look(batch.seen))
        # A3C learns with the weights that it acted with, so each frame is encoded only once.
        layers = [tf.concat(steps, 0) for steps in zip(*batch.seen, strict=True)]
        return self._policy.vision.recalled(layers)

    def _gradient(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        config = self._config
        with tf.GradientTape() as tape:
            logits, values, _ = self._policy.unroll(
                self._activations(batch), batch.previous_actions, batch.memory[0]
            )
            chosen = losses.log_probability(logits, batch.actions)
            if config.algo == "appo":
                policy_loss = losses.clipped_policy_loss(
                    chosen, batch.log_probabilities, batch.advantages, config.clip
                )
            else:
                policy_loss = losses.policy_gradient_loss(chosen, batch.advantages)
            terms = {
                "policy_loss": tf.reduce_mean(policy_loss),
                "value_loss": tf.reduce_mean(losses.value_loss(values, batch.returns)),
                "entropy": tf.reduce_mean(losses.entropy(logits)),
            }
            loss = (
                terms["policy_loss"]
                + config.value_weight * terms["value_loss"]
                - config.entropy_weight * terms["entropy"]
            )
        return self._policy.flat_gradient(tape, loss), terms
