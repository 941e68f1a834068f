"""Repeats what led to a reward, wherever it did better than the critic expects (Oh et al. 2018).

A rare reward is otherwise learned from once, and lost among the rollouts that follow.
"""

import functools
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mario_a3c.learners.actor import Rollout
from mario_a3c.learners.learner import Learner, pull_policy
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.learner import MAX_ROLLOUT_BYTES, STEPS_IN_AN_UPDATE, LearnerSettings

_LOOK_BACK, _KEPT = 1024, 8192  # steps before an episode's end, and in all


class Example(NamedTuple):
    observation: np.ndarray
    previous: np.ndarray
    action: np.ndarray
    worth: np.float32  # the discounted reward that followed


class SelfImitation(Learner):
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
            rows = self._generator.integers(len(self.examples), size=STEPS_IN_AN_UPDATE)
            drawn = zip(*(self.examples[row] for row in rows), strict=True)
            observations, *rest = (np.stack(column)[None] for column in drawn)
            pull_policy(self._policy, client)
            gradient, loss = self._imitating(self._policy.view(observations), *rest)
            client.push("policy", gradient)
            losses.append(float(loss))
        return {"self_imitation_loss": float(np.mean(losses))}

    def remember(self, rollout: Rollout) -> None:
        """Keep the steps that paid off, of each episode that ends in this rollout."""
        seen = rollout.observations
        rollouts = min(_LOOK_BACK // len(rollout.ended), MAX_ROLLOUT_BYTES // seen.nbytes) + 1
        self._recent = deque([*self._recent, rollout], rollouts)
        for step, game in np.argwhere(rollout.ended).tolist():
            self.examples += self._paid_steps(step, game)
        self.examples = deque(self.examples, min(_KEPT, MAX_ROLLOUT_BYTES // seen[0, 0].nbytes))

    def _paid_steps(self, last: int, game: int) -> Iterator[Example]:
        settings, worth = self._settings, 0.0
        for age, rollout in enumerate(reversed(self._recent)):
            ended = rollout.ended[:, game]
            for step in reversed(range(len(ended) if age else last + 1)):
                if ended[step] and (age or step < last):
                    return
                worth = settings.reward_scale * rollout.rewards[step, game] + settings.gamma * worth
                if worth > 0:
                    parts = rollout.observations, rollout.previous, rollout.actions
                    seen, previous, action = (part[step, game].copy() for part in parts)
                    yield Example(seen, previous, action, np.float32(worth))

    @functools.cached_property
    def _imitating(self) -> Graph:
        return Graph(self._gradient)

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor, worth: Tensor
    ) -> tuple[Tensor, Tensor]:
        policy = self._policy
        with tf.GradientTape() as tape:
            memory = policy.blank_memory(STEPS_IN_AN_UPDATE)
            outputs, values, _ = policy.unroll(observations, previous, memory)
            gains = tf.stop_gradient(tf.nn.relu(worth - values))
            shares = gains / (tf.reduce_sum(gains) + 1e-8)
            loss = -tf.reduce_sum(shares * self._log_probability(outputs, actions))
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], loss
