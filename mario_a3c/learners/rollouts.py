"""Plays a batch of games with the local policy, one rollout at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.networks.policy import Policy


@dataclass
class Rollout:
    """Arrays are [T, B], except where noted."""

    # [T + 1, B, ...], as the environments gave them. After an episode's end comes the next's start.
    observations: np.ndarray
    memory: np.ndarray  # [B, M], before the first step
    previous: np.ndarray  # [T, B, A + 1]
    outputs: np.ndarray  # [T, B, O]
    actions: np.ndarray  # [T, B, A] if they are continuous
    values: np.ndarray  # [T, B, V] if the policy has several
    next_values: np.ndarray  # of the state that each step led to, before any reset
    rewards: np.ndarray  # the game's
    terminated: np.ndarray
    truncated: np.ndarray
    bonuses: np.ndarray | float = 0.0  # what curiosity pays
    not_finite: str | None = None  # what an environment got wrong, if anything

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated

    def earned(self, reward_scale: float) -> np.ndarray:
        return (reward_scale * self.rewards + self.bonuses).astype(np.float32)


class Actor:
    def __init__(self, policy: Policy, games: Batch, generator: np.random.Generator) -> None:
        self._policy, self._games, self._generator = policy, games, generator
        self._slots = np.arange(len(games))
        for slot in range(len(games)):
            games.reset(slot, int(generator.integers(2**63)))
        self._previous = policy.distribution.no_previous(len(games))
        self._memory = policy.blank_memory(len(games))

    def collect(self, steps: int) -> tuple[Rollout, list[Episode]]:
        policy, games, distribution = self._policy, self._games, self._policy.distribution
        observations = np.empty((steps + 1, *games.observations.shape), games.observations.dtype)
        memory, columns, episodes, not_finite = np.asarray(self._memory), [], [], None
        for step in range(steps):
            observations[step], previous = games.observations, self._previous
            outputs, values, self._memory = policy.decide(
                observations[step], previous, self._memory
            )
            actions = distribution.sample(outputs, self._generator)
            self._previous = distribution.as_previous(actions)
            outcome = games.step(distribution.for_env(actions), self._slots)
            at_cut = self._values_now() if outcome.truncated.any() else np.zeros_like(values)
            columns.append((previous, outputs, actions, values, at_cut, *outcome))
            for slot in np.flatnonzero(outcome.terminated | outcome.truncated).tolist():
                not_finite = games.not_finite(slot) or not_finite
                episodes.append(games.episode(slot))
                games.reset(slot)
                self._previous[slot] = 0
        observations[steps] = games.observations
        arrays: list[Any] = [np.stack(column) for column in zip(*columns, strict=True)]
        rollout = Rollout(observations, memory, *arrays)
        following = np.concatenate([rollout.values[1:], self._values_now()[None]])
        rollout.next_values[~rollout.ended] = following[~rollout.ended]
        rollout.not_finite = not_finite
        return rollout, [episode for episode in episodes if episode]

    def _values_now(self) -> np.ndarray:
        return self._policy.decide(self._games.observations, self._previous, self._memory).values
