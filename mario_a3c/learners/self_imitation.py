"""Repeats what led to a reward, wherever it did better than the critic expects (Oh et al. 2018).

A rare reward is otherwise learned from once, and lost among the rollouts that follow.
"""

import functools
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mario_a3c.learners.learner import Learner, pull_policy
from mario_a3c.learners.rollout import Rollout
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.learner import MAX_ROLLOUT_BYTES, STEPS_IN_AN_UPDATE, LearnerSettings

_LOOK_BACK = 1024  # steps before an episode's end
_MOST_EXAMPLES = 8192


class Example(NamedTuple):
    """One step that was followed by a reward."""

    observation: np.ndarray
    previous: np.ndarray
    action: np.ndarray
    discounted_return: np.float32


class SelfImitation(Learner):
    """Runs after the main learner, and makes `self_imitation` more updates of the policy."""

    def __init__(
        self, settings: LearnerSettings, policy: Policy, generator: np.random.Generator
    ) -> None:
        super().__init__(settings, policy, generator)
        self._recent: deque[Rollout] = deque()
        self.examples: deque[Example] = deque()

    def learn(self, rollout: Rollout, client: ParameterClient) -> dict[str, float]:
        self.remember(rollout)
        if not self.examples:
            return {}
        losses = []
        for _ in range(self._settings.self_imitation):
            observations, previous, actions, returns = self._draw_examples()
            pull_policy(self._policy, client)
            seen = self._policy.view(observations)
            gradient, loss = self._compiled_gradient(seen, previous, actions, returns)
            client.push("policy", gradient)
            losses.append(float(loss))
        return {"self_imitation_loss": float(np.mean(losses))}

    def remember(self, rollout: Rollout) -> None:
        """Keep the steps that paid off, of each episode that ends in this rollout."""
        frames = rollout.observations
        earlier = min(_LOOK_BACK // len(rollout.ended), MAX_ROLLOUT_BYTES // frames.nbytes)
        self._recent = deque([*self._recent, rollout], maxlen=earlier + 1)
        for step, game in np.argwhere(rollout.ended).tolist():
            self.examples += self._paid_steps(step, game)
        room = min(_MOST_EXAMPLES, MAX_ROLLOUT_BYTES // frames[0, 0].nbytes)
        self.examples = deque(self.examples, maxlen=room)

    def _draw_examples(self) -> list[np.ndarray]:
        """Return each field of `Example` as an array [1, STEPS_IN_AN_UPDATE, ...]."""
        rows = self._generator.integers(len(self.examples), size=STEPS_IN_AN_UPDATE)
        drawn = [self.examples[row] for row in rows]
        return [np.stack(field)[None] for field in zip(*drawn, strict=True)]

    def _paid_steps(self, last: int, game: int) -> Iterator[Example]:
        settings = self._settings
        discounted = 0.0
        for rollout, step in self._episode_backwards(last, game):
            reward = settings.reward_scale * rollout.rewards[step, game]
            discounted = reward + settings.gamma * discounted
            if discounted > 0:
                yield Example(
                    rollout.observations[step, game].copy(),
                    rollout.previous[step, game].copy(),
                    rollout.actions[step, game].copy(),
                    np.float32(discounted),
                )

    def _episode_backwards(self, last: int, game: int) -> Iterator[tuple[Rollout, int]]:
        """Yield the steps of the episode that ends at step `last` of the newest rollout."""
        newest = self._recent[-1]
        yield newest, last
        for rollout in reversed(self._recent):
            stop = last if rollout is newest else len(rollout.ended)
            for step in reversed(range(stop)):
                if rollout.ended[step, game]:  # the end of the episode before
                    return
                yield rollout, step

    @functools.cached_property
    def _compiled_gradient(self) -> Graph:
        return Graph(self._gradient)

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor, returns: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Make each action likelier, by how far its return is above the critic's value."""
        policy = self._policy
        with tf.GradientTape() as tape:
            memory = policy.blank_memory(STEPS_IN_AN_UPDATE)
            outputs, values, _ = policy.unroll(observations, previous, memory)
            gains = tf.stop_gradient(tf.nn.relu(returns - values))
            shares = gains / (tf.reduce_sum(gains) + 1e-8)
            loss = -tf.reduce_sum(shares * self._log_probability(outputs, actions))
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], loss
