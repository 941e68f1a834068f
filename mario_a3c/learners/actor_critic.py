"""A3C (Mnih et al. 2016), and APPO, which reuses each rollout under PPO's clipped ratio."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mario_a3c.learners.actor import Rollout
from mario_a3c.learners.learner import Learner, pull_policy
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.maths.statistics import explained_variance, finite_means
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf


class Steps(NamedTuple):
    """Arrays are [T, B, ...]. The memory is that before the first step, so its T is 1."""

    memory: Tensor
    observations: Tensor
    previous: Tensor
    actions: Tensor
    outputs: Tensor  # of the policy that acted
    advantages: Tensor
    returns: Tensor
    advice: Tensor  # a teacher's logits; with no teacher, their last axis is empty


class A3C(Learner):
    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        settings = self._settings
        done = client.share_done() if settings.entropy_decay or settings.final_gamma else 0.0
        steps = self.steps_of(rollout, done)
        entropy_weight = np.float32(settings.entropy_weight * (1 - settings.entropy_decay * done))
        metrics = []
        for minibatch in self.minibatches(steps):
            pull_policy(self._policy, client)
            gradients, terms = self.gradients(minibatch, entropy_weight)
            norms = {name: client.push(name, vector) for name, vector in gradients.items()}
            metrics.append({name: float(term) for name, term in terms.items()})
            metrics[-1]["grad_norm"] = norms["policy"]
        fit = explained_variance(rollout.values, steps.returns)
        return finite_means(metrics) | {"explained_variance": fit}

    def steps_of(self, rollout: Rollout, share_done: float = 0.0) -> Steps:
        settings = self._settings
        first, last = settings.gamma, settings.final_gamma or settings.gamma
        advantages = generalized_advantages(
            rollout.earned(settings.reward_scale),
            rollout.values,
            rollout.next_values,
            rollout.terminated,
            rollout.truncated,
            first + (last - first) * share_done,
            settings.gae_lambda,
        )
        returns = advantages + rollout.values
        if settings.normalize_advantages:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        # Unlearning an action that the policy would never take has no end.
        advantages = np.where(rollout.nudged, np.maximum(advantages, 0), advantages)
        seen = self._policy.view(rollout.observations[:-1])
        played = rollout.previous, rollout.actions, rollout.outputs
        return Steps(rollout.memory[None], seen, *played, advantages, returns, rollout.advice)

    def minibatches(self, steps: Steps) -> Iterator[Steps]:
        """An LSTM needs whole sequences, so its minibatches are groups of games."""
        if not self._settings.lstm:  # with no memory, each step is a sequence of its own
            count = math.prod(steps.actions.shape[:2])
            rows = (array.reshape(1, count, *array.shape[2:]) for array in steps[1:])
            steps = Steps(self._policy.blank_memory(count)[None], *rows)
        for _ in range(self._settings.passes):
            order = self._generator.permutation(steps.actions.shape[1])
            for columns in np.array_split(order, min(self._settings.minibatches, len(order))):
                yield Steps(*(array.take(columns, axis=1) for array in steps))

    @functools.cached_property
    def gradients(self) -> Graph:
        """From `Steps` and the entropy's weight to a gradient for each network, and the losses."""
        return Graph(self._gradients)

    def _gradients(
        self, steps: Steps, entropy_weight: Tensor
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        policy, settings = self._policy, self._settings
        entropy = losses.gaussian_entropy if policy.spaces.continuous else losses.entropy
        with tf.GradientTape() as tape:
            outputs, values, _ = policy.unroll(steps.observations, steps.previous, steps.memory[0])
            terms = self._policy_terms(outputs, steps) | {
                "value_loss": losses.value_loss(values, steps.returns),
                "entropy": entropy(outputs),
            }
            if settings.teacher:
                # The reverse KL: the student avoids any action that the teacher finds unlikely.
                terms["teacher_loss"] = losses.divergence(outputs, steps.advice)
            terms = {name: tf.reduce_mean(term) for name, term in terms.items()}
            loss = (
                terms["policy_loss"]
                + settings.value_weight * terms["value_loss"]
                - entropy_weight * terms["entropy"]
                + settings.teacher_weight * terms.get("teacher_loss", 0.0)
            )
        return flat_gradients(tape, loss, policy.networks), terms

    def _policy_terms(self, outputs: Tensor, steps: Steps) -> dict[str, Tensor]:
        chosen = self._log_probability(outputs, steps.actions)
        return {"policy_loss": losses.policy_gradient_loss(chosen, steps.advantages)}


class APPO(A3C):
    def _policy_terms(self, outputs: Tensor, steps: Steps) -> dict[str, Tensor]:
        new, old = (self._log_probability(each, steps.actions) for each in (outputs, steps.outputs))
        clip = self._settings.clip
        return {
            "policy_loss": losses.clipped_policy_loss(new, old, steps.advantages, clip),
            "approx_kl": losses.approximate_kl(new, old),
            "clip_fraction": tf.cast(tf.abs(tf.exp(new - old) - 1) > clip, tf.float32),
        }
