"""A3C (Mnih et al. 2016), and APPO, which reuses each rollout under PPO's clipped ratio.

A3C's loss has three terms: -A log pi(a) + value_weight (V - R)^2 - entropy_weight H(pi).
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import optree

from mario_a3c.learners.learner import Learner, pull_policy
from mario_a3c.learners.rollout import Rollout
from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages
from mario_a3c.maths.statistics import explained_variance, finite_means
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf

_map_arrays: Any = optree.tree_map  # whose own annotations take no named tuple


class Steps(NamedTuple):
    """What the loss needs of T steps in B games. Arrays are [T, B, ...]."""

    memory: Tensor  # [1, B, M], before the first step
    observations: Tensor
    previous: Tensor
    actions: Tensor
    outputs: Tensor  # of the policy that acted
    advantages: Tensor  # A: how much better each action turned out than the critic expected
    returns: Tensor  # R: what the critic should have said
    targets: list[Tensor]  # for each of the learner's `extra_terms`


class A3C(Learner):
    """Learns from each step once, in `minibatches` updates."""

    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        """Push a gradient for each minibatch. Return the means of the loss's terms, by name."""
        settings = self._settings
        share_done = client.share_done()
        steps = self.steps_of(rollout, share_done)
        entropy_weight = settings.entropy_weight * (1 - settings.entropy_decay * share_done)
        updates = []
        for minibatch in self.minibatches(steps):
            pull_policy(self._policy, client)
            gradients, terms = self.gradients(minibatch, np.float32(entropy_weight))
            norms = {name: client.push(name, gradient) for name, gradient in gradients.items()}
            metrics = {name: float(term) for name, term in terms.items()}
            metrics["grad_norm"] = norms["policy"]
            updates.append(metrics)
        fit = explained_variance(rollout.values, steps.returns)
        return finite_means(updates) | {"explained_variance": fit}

    def steps_of(self, rollout: Rollout, share_done: float = 0.0) -> Steps:
        """Give each step its advantage and its return, by GAE (Schulman et al. 2016)."""
        settings = self._settings
        advantages = generalized_advantages(
            rollout.earned(settings.reward_scale),
            rollout.values,
            rollout.next_values,
            rollout.terminated,
            rollout.truncated,
            self._gamma(share_done),
            settings.gae_lambda,
        )
        returns = advantages + rollout.values
        if settings.normalize_advantages:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        return Steps(
            memory=rollout.memory[None],
            observations=self._policy.view(rollout.observations[:-1]),
            previous=rollout.previous,
            actions=rollout.actions,
            outputs=rollout.outputs,
            advantages=advantages,
            returns=returns,
            targets=[term.targets(rollout) for term in self.extra_terms],
        )

    def minibatches(self, steps: Steps) -> Iterator[Steps]:
        """Shuffle the steps into parts. An LSTM needs whole sequences, so it gets whole games."""
        if not self._settings.lstm:
            steps = self._as_single_steps(steps)
        sequences = steps.actions.shape[1]
        parts = min(self._settings.minibatches, sequences)
        for _ in range(self._settings.passes):
            for columns in np.array_split(self._generator.permutation(sequences), parts):
                take = functools.partial(np.take, indices=columns, axis=1)
                yield _map_arrays(take, steps)

    @functools.cached_property
    def gradients(self) -> Graph:
        """`_gradients`, compiled."""
        return Graph(self._gradients)

    def _gradients(
        self, steps: Steps, entropy_weight: Tensor
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Return each network's gradient as one vector, and the mean of each term of the loss."""
        policy = self._policy
        entropy = losses.gaussian_entropy if policy.spaces.continuous else losses.entropy
        with tf.GradientTape() as tape:
            outputs, values, _ = policy.unroll(steps.observations, steps.previous, steps.memory[0])
            terms = self._policy_terms(outputs, steps)
            terms["value_loss"] = losses.value_loss(values, steps.returns)
            terms["entropy"] = entropy(outputs)
            for term, targets in zip(self.extra_terms, steps.targets, strict=True):
                terms[term.name] = term.loss(outputs, targets)
            means = {name: tf.reduce_mean(term) for name, term in terms.items()}
            loss = (
                means["policy_loss"]
                + self._settings.value_weight * means["value_loss"]
                - entropy_weight * means["entropy"]
                + sum(term.weight * means[term.name] for term in self.extra_terms)
            )
        return flat_gradients(tape, loss, policy.networks), means

    def _policy_terms(self, outputs: Tensor, steps: Steps) -> dict[str, Tensor]:
        """Return the "policy_loss" [T, B], which makes an action with an advantage likelier."""
        log_probabilities = self._log_probability(outputs, steps.actions)
        return {"policy_loss": losses.policy_gradient_loss(log_probabilities, steps.advantages)}

    def _gamma(self, share_done: float) -> float:
        first = self._settings.gamma
        last = self._settings.final_gamma or first
        return first + (last - first) * share_done

    def _as_single_steps(self, steps: Steps) -> Steps:
        """From B sequences of T steps to T * B sequences of one, for a policy with no memory."""
        count = steps.advantages.size

        def in_one_row(array: np.ndarray) -> np.ndarray:
            return array.reshape(1, count, *array.shape[2:])

        no_memory = self._policy.blank_memory(count)[None]
        return Steps(no_memory, *_map_arrays(in_one_row, steps[1:]))


class APPO(A3C):
    """Passes over a rollout `epochs` times, with PPO's policy loss (Schulman et al. 2017)."""

    def _policy_terms(self, outputs: Tensor, steps: Steps) -> dict[str, Tensor]:
        clip = self._settings.clip
        new = self._log_probability(outputs, steps.actions)
        old = self._log_probability(steps.outputs, steps.actions)
        is_clipped = tf.abs(tf.exp(new - old) - 1) > clip
        return {
            "policy_loss": losses.clipped_policy_loss(new, old, steps.advantages, clip),
            "approx_kl": losses.approximate_kl(new, old),
            "clip_fraction": tf.cast(is_clipped, tf.float32),
        }
