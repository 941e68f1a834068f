"""Teaches the policy the actions that routes took."""

from collections.abc import Iterator

import numpy as np

from mario_a3c.games.mario.search.replay import Replay
from mario_a3c.learners.examples import Examples
from mario_a3c.learners.learner import Learner, ParameterServer
from mario_a3c.learners.rollouts import Rollout
from mario_a3c.learners.settings import STEPS_IN_AN_UPDATE, LearnerSettings
from mario_a3c.maths.losses import log_probability
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph, Tensor, tf

_SEQUENCE = 8  # steps that an LSTM is shown up to each drawn one, from a blank memory
_UPDATES_FOR_A_DRAW = 4  # drawing reads every example's hardness, which is slow for a single batch


class Imitation(Learner):
    def __init__(
        self,
        settings: LearnerSettings,
        policy: Policy,
        generator: np.random.Generator,
        replays: Iterator[Replay],
        most_steps: int,
    ) -> None:
        super().__init__(settings, policy, generator)
        self._replays, self._examples = replays, Examples(policy.spaces, most_steps)
        self._ages = np.arange(_SEQUENCE if settings.lstm else 1)[::-1, None]
        self._graph = Graph(self._gradient)

    def learn(self, rollout: Rollout, server: ParameterServer) -> dict[str, float]:
        losses = []
        for left in range(self._settings.imitation_updates, 0, -_UPDATES_FOR_A_DRAW):
            # One at a time, because all at once would look like a hang.
            if replay := next(self._replays, None):
                self._examples.add(replay)
            shape = min(left, _UPDATES_FOR_A_DRAW), STEPS_IN_AN_UPDATE // len(self._ages)
            for rows in self._examples.draw(shape, self._generator):
                losses.append(self._update(self._examples.earlier(rows, self._ages), server))
        return {"imitation_loss": float(np.mean(losses))}

    def _update(self, rows: np.ndarray, server: ParameterServer) -> np.ndarray:
        examples = self._examples
        previous = self._policy.distribution.as_previous(examples.actions(rows - 1))
        previous[examples.are_first(rows)] = 0
        self._policy.networks["policy"].load(server.pull("policy"))
        gradient, losses = self._graph(
            self._policy.view(examples.observations(rows)), previous, examples.actions(rows)
        )
        server.push("policy", gradient)
        examples.note_losses(rows, losses := losses.numpy())
        return losses

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        policy = self._policy
        with tf.GradientTape() as tape:
            memory = policy.blank_memory(actions.shape[1])
            losses = -log_probability(policy.unroll(observations, previous, memory)[0], actions)
            loss = tf.reduce_mean(losses)
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], losses
