"""Teaches the policy the actions that routes took."""

from collections.abc import Sequence

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.mario.search.replay import replay
from mario_a3c.learners.examples import Examples
from mario_a3c.learners.learner import Model
from mario_a3c.learners.rollouts import Rollout
from mario_a3c.maths.losses import log_probability
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.storage.route_file import Route

_BATCH = 128
_UPDATES_FOR_A_DRAW = 4  # drawing reads every example's hardness, which is slow for a single batch


class Imitation:
    """Each worker learns its own share of the starts that the routes win."""

    def __init__(
        self,
        config: Config,
        policy: Policy,
        routes: Sequence[Route],
        worker: int,
        generator: np.random.Generator,
    ) -> None:
        self._config, self._policy, self._generator = config, policy, generator
        starts = [(route, wait) for route in routes for wait in route.waits]
        share = starts[worker % len(starts) :: config.threads]
        self._unplayed = [share[index] for index in generator.permutation(len(share))]
        self._examples = Examples(config, sum(len(route.actions) for route, _ in share))
        self._graph = Graph(self._gradient, config.device)

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        losses = []
        for left in range(self._config.imitation_updates, 0, -_UPDATES_FOR_A_DRAW):
            if self._unplayed:  # one at a time, because all at once would look like a hang
                self._examples.add(replay(self._config, *self._unplayed.pop()))
            shape = min(left, _UPDATES_FOR_A_DRAW), _BATCH
            for rows in self._examples.draw(shape, self._generator):
                losses.append(self._update(rows, model))
        return {"imitation_loss": float(np.mean(losses))}

    def _update(self, rows: np.ndarray, model: Model) -> np.ndarray:
        examples = self._examples
        previous = self._policy.distribution.as_previous(examples.actions(rows - 1))
        previous[examples.are_first(rows)] = 0
        self._policy.networks["policy"].load(model.pull("policy"))
        gradient, losses = self._graph(
            examples.observations(rows)[None], previous[None], examples.actions(rows)[None]
        )
        model.push("policy", gradient)
        examples.note_losses(rows, losses := losses.numpy())
        return losses

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        policy = self._policy
        with tf.GradientTape() as tape:
            seen = policy.recalled(policy.look(observations))
            logits, *_ = policy.unroll(seen, previous, policy.blank_memory(_BATCH))
            losses = -log_probability(logits, actions)[0]
            loss = tf.reduce_mean(losses)
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], losses
