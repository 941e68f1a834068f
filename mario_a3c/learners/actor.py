"""Plays a batch of games with the local policy, one rollout at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.learners.teaching import Teacher
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Tensor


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
    advice: np.ndarray | None = None  # [T, B, A], a teacher's logits; [T, B, 0] with no teacher
    nudged: np.ndarray | bool = False  # where the game chose the action, in the policy's place
    bonuses: np.ndarray | float = 0.0  # what curiosity pays
    not_finite: str | None = None  # what an environment got wrong, if anything

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated

    def earned(self, reward_scale: float) -> np.ndarray:
        return (reward_scale * self.rewards + self.bonuses).astype(np.float32)


class Actor:
    def __init__(
        self,
        policy: Policy,
        games: Batch,
        generator: np.random.Generator,
        teacher: Teacher | None = None,
    ) -> None:
        self.policy, self._games, self._generator = policy, games, generator
        self._teacher, self._slots = teacher, np.arange(len(games))
        for slot in range(len(games)):
            games.reset(slot, int(generator.integers(2**63)))
        self._previous = policy.distribution.no_previous(len(games))
        self._memory = policy.blank_memory(len(games))
        self._unshared = Moments()  # of the last rollout's observations, if they are vectors

    def share_observations(self, client: ParameterClient) -> None:
        """Call this between rollouts, so that acting and learning standardise vectors alike."""
        if self.policy.spaces.vector_size:
            self.policy.statistics["observation"] = client.merge("observation", self._unshared)
            self._unshared = Moments()

    def collect(self, steps: int) -> tuple[Rollout, list[Episode]]:
        policy, games, distribution = self.policy, self._games, self.policy.distribution
        observations = np.empty((steps + 1, *games.observations.shape), games.observations.dtype)
        memory, columns, cuts = np.asarray(self._memory), [], []
        episodes, nudges, not_finite = [], [], None
        for step in range(steps):
            observations[step], previous = games.observations, self._previous
            if self._teacher:
                self._teacher.look()
            outputs, values, self._memory = policy.decide(
                observations[step], previous, self._memory
            )
            chosen = distribution.sample(outputs, self._generator)
            actions = games.nudged(chosen)
            nudges.append((actions != chosen).reshape(len(games), -1).any(1))
            self._previous = distribution.as_previous(actions)
            outcome = games.step(distribution.for_env(actions), self._slots)
            if outcome.truncated.any():
                cuts.append([np.asarray(part)[outcome.truncated] for part in self._now()])
            columns.append((previous, outputs, actions, values, np.zeros_like(values), *outcome))
            for slot in np.flatnonzero(outcome.terminated | outcome.truncated).tolist():
                not_finite = games.not_finite(slot) or not_finite
                episodes.append(games.episode(slot))
                games.reset(slot)
                self._previous[slot] = 0
        observations[steps] = games.observations
        arrays: list[Any] = [np.stack(column) for column in zip(*columns, strict=True)]
        rollout, teacher = Rollout(observations, memory, *arrays), self._teacher
        rollout.advice = teacher.advise(rollout.previous) if teacher else rollout.outputs[..., :0]
        rollout.not_finite, rollout.nudged = not_finite, np.stack(nudges)
        following = np.concatenate([rollout.values[1:], policy.decide(*self._now()).values[None]])
        rollout.next_values[~rollout.ended] = following[~rollout.ended]
        if policy.spaces.vector_size and not not_finite:
            self._unshared = Moments.of(np.concatenate(observations[1:]))
        if cuts:
            last_seen = map(np.concatenate, zip(*cuts, strict=True))
            rollout.next_values[rollout.truncated] = self._values_of(*last_seen)
        return rollout, [episode for episode in episodes if episode]

    def _now(self) -> tuple[np.ndarray, np.ndarray, Tensor]:
        return self._games.observations, self._previous, self._memory

    def _values_of(self, *situations: np.ndarray) -> np.ndarray:
        """They go through in batches of the one width that has been traced."""
        count, width = len(situations[0]), len(self._games)
        batches = np.resize(np.arange(count), (-(-count // width), width))
        values = [
            self.policy.decide(*(part[rows] for part in situations)).values for rows in batches
        ]
        return np.concatenate(values)[:count]
