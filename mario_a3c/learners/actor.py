"""Plays a batch of games with a worker's copy of the policy, one rollout at a time."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.learners.rollout import Rollout
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy


class _Inputs(NamedTuple):
    """All that the policy decides from, with a row for each game."""

    observations: np.ndarray
    previous: np.ndarray
    memory: np.ndarray

    def rows(self, which: np.ndarray) -> "_Inputs":
        return _Inputs(*(np.asarray(part)[which] for part in self))


class Actor:
    """Each rollout goes on from where the last one stopped, often in the middle of an episode."""

    def __init__(self, policy: Policy, games: Batch, generator: np.random.Generator) -> None:
        self.policy = policy
        self._games = games
        self._generator = generator
        self._slots = np.arange(len(games))
        self._previous = policy.distribution.no_previous(len(games))
        self._memory = policy.blank_memory(len(games))
        self._unshared = Moments()  # of the last rollout's observations, if they are vectors
        for slot in range(len(games)):
            games.reset(slot, seed=int(generator.integers(2**63)))

    def share_observations(self, client: ParameterClient) -> None:
        """Update the mean and deviation by which all workers standardise vectors.

        Call this between rollouts, so that acting and learning see the same numbers.
        """
        if self.policy.spaces.vector_size:
            self.policy.statistics["observation"] = client.merge("observation", self._unshared)
            self._unshared = Moments()

    def collect(self, steps: int) -> tuple[Rollout, list[Episode]]:
        """Play T = `steps` in each game. Return them, and a record of each episode that ended."""
        games = self._games
        distribution = self.policy.distribution
        first_memory = np.asarray(self._memory)
        observations = np.empty((steps + 1, *games.observations.shape), games.observations.dtype)
        buffers: dict[str, list[np.ndarray]] = defaultdict(list)  # by `Rollout`'s names
        timed_out: list[_Inputs] = []
        episodes: list[Episode] = []
        not_finite = None

        for step in range(steps):
            observations[step] = games.observations
            decision = self.policy.decide(observations[step], self._previous, self._memory)
            actions = distribution.sample(decision.outputs, self._generator)
            outcome = games.step(distribution.for_env(actions), self._slots)

            buffers["previous"].append(self._previous)
            buffers["outputs"].append(decision.outputs)
            buffers["actions"].append(actions)
            buffers["values"].append(decision.values)
            buffers["rewards"].append(outcome.rewards)
            buffers["terminated"].append(outcome.terminated)
            buffers["truncated"].append(outcome.truncated)

            self._previous = distribution.as_previous(actions)
            self._memory = decision.memory
            if outcome.truncated.any():
                # A time-out is bootstrapped from its last observation, which the reset overwrites.
                timed_out.append(self._inputs().rows(outcome.truncated))
            for slot in np.flatnonzero(outcome.terminated | outcome.truncated).tolist():
                not_finite = games.not_finite(slot) or not_finite
                if record := games.episode(slot):
                    episodes.append(record)
                games.reset(slot)
                self._previous[slot] = 0  # which tells the policy to clear its memory too

        observations[steps] = games.observations
        if self.policy.spaces.vector_size and not not_finite:
            self._unshared = Moments.of(np.concatenate(observations[1:]))
        arrays = {name: np.stack(buffer) for name, buffer in buffers.items()}
        rollout = Rollout(
            observations=observations,
            memory=first_memory,
            next_values=self._next_values(arrays, timed_out),
            not_finite=not_finite,
            **arrays,
        )
        return rollout, episodes

    def _inputs(self) -> _Inputs:
        return _Inputs(self._games.observations, self._previous, self._memory)

    def _next_values(self, arrays: dict[str, np.ndarray], timed_out: list[_Inputs]) -> np.ndarray:
        """Return the value of the state after each step, as `Rollout.next_values` has it."""
        last_values = self.policy.decide(*self._inputs()).values
        next_values = np.concatenate([arrays["values"][1:], last_values[None]])
        if timed_out:
            inputs = _Inputs(*(np.concatenate(parts) for parts in zip(*timed_out, strict=True)))
            next_values[arrays["truncated"]] = self._values_of(inputs)
        return next_values

    def _values_of(self, inputs: _Inputs) -> np.ndarray:
        """The rows go through in batches of B, since any other width would need a new graph."""
        count = len(inputs.observations)
        width = len(self._games)
        batches = np.resize(np.arange(count), (math.ceil(count / width), width))
        values = [self.policy.decide(*inputs.rows(rows)).values for rows in batches]
        return np.concatenate(values)[:count]
