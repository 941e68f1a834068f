"""Teaches the policy the actions that routes took."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mario_a3c.agent.actor import Rollout
from mario_a3c.agent.model import Model
from mario_a3c.agent.network import flat_gradients
from mario_a3c.agent.policy import Policy
from mario_a3c.config import Config
from mario_a3c.envs.ids import Level
from mario_a3c.maths.losses import log_probability
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.search.replay import Example, example_of
from mario_a3c.storage.route_file import Route

_BATCH = 128
_MOST_BYTES = 2**28  # of examples, in each worker
_UPDATES_FOR_A_REPLAY = 16


def _in_turn(
    routes: Sequence[Route], generator: np.random.Generator
) -> Iterator[tuple[Route, int]]:
    by_level = defaultdict[Level, list[tuple[Route, int]]](list)
    for route in routes:
        by_level[route.level] += [(route, wait) for wait in route.waits]
    turns = [itertools.cycle(_shuffled(starts, generator)) for starts in by_level.values()]
    return map(next, itertools.cycle(_shuffled(turns, generator)))


def _shuffled(items: list[Any], generator: np.random.Generator) -> list[Any]:
    return [items[i] for i in generator.permutation(len(items))]


class Imitation:
    """Keeps replaying routes, each stage and each wait in turn, and learns from the newest."""

    def __init__(
        self,
        config: Config,
        policy: Policy,
        routes: Sequence[Route],
        generator: np.random.Generator,
    ) -> None:
        self._config, self._policy, self._generator = config, policy, generator
        self._replays = _in_turn(routes, generator)
        self._examples = deque[Example]()
        self._graph = Graph(self._gradient, config.device)

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        losses = []
        for update in range(self._config.imitation_updates):
            if update % _UPDATES_FOR_A_REPLAY == 0:
                self._replay_next_route()
            self._policy.networks["policy"].load(model.pull("policy"))
            gradient, loss = self._graph(*self._batch())
            model.push("policy", gradient)
            losses.append(float(loss))
        return {"imitation_loss": float(np.mean(losses))}

    def _replay_next_route(self) -> None:
        examples = self._examples
        examples.append(example_of(self._config, *next(self._replays)))
        while len(examples) > 1 and sum(e.observations.nbytes for e in examples) > _MOST_BYTES:
            examples.popleft()

    def _batch(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        examples = [
            self._examples[i] for i in self._generator.integers(len(self._examples), size=_BATCH)
        ]
        steps = self._generator.integers([len(example.actions) for example in examples])
        picks = list(zip(examples, steps, strict=True))
        observations = np.stack([example.observations[step] for example, step in picks])
        before, actions = np.array([example.actions[[step - 1, step]] for example, step in picks]).T
        previous = self._policy.distribution.as_previous(before)
        previous[steps == 0] = 0
        return observations[None], previous[None], actions[None]

    def _gradient(
        self, observations: Tensor, previous: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        policy = self._policy
        with tf.GradientTape() as tape:
            seen = policy.recalled(policy.look(observations))
            logits, *_ = policy.unroll(seen, previous, policy.blank_memory(_BATCH))
            loss = -tf.reduce_mean(log_probability(logits, actions))
        return flat_gradients(tape, loss, {"policy": policy.networks["policy"]})["policy"], loss
