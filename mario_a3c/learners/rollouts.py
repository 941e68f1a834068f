"""Plays a batch of environments with the local policy, one rollout at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from mario_a3c.games.episodes import Episode, episode_record
from mario_a3c.games.finite import NOT_FINITE
from mario_a3c.networks.policy import Activations, Policy


@dataclass
class Rollout:
    """Arrays are [T, B], except where noted."""

    # [T + 1, B, ...], as the environments gave them. After an episode's end comes the next's start.
    observations: np.ndarray
    memory: np.ndarray  # [B, M], before the first step
    activations: list[Activations]  # for each step
    previous: np.ndarray  # [T, B, A + 1]
    outputs: np.ndarray  # [T, B, O]
    actions: np.ndarray  # [T, B, A] if they are continuous
    values: np.ndarray  # [T, B, V] if the policy has several
    next_values: np.ndarray  # of the state that each step led to, before any reset
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    not_finite: str | None = None  # what an environment got wrong, if anything

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated


class Actor:
    def __init__(
        self, policy: Policy, envs: Sequence[gym.Env], generator: np.random.Generator
    ) -> None:
        self._policy, self._envs, self._generator = policy, envs, generator
        self._distribution = policy.distribution
        self._observations = np.stack(
            [env.reset(seed=int(generator.integers(2**63)))[0] for env in envs]
        )
        self._previous = self._distribution.no_previous(len(envs))
        self._memory = policy.blank_memory(len(envs))
        self._example = policy.decide(self._observations, self._previous, self._memory)

    def collect(self, steps: int, keep_activations: bool = True) -> tuple[Rollout, list[Episode]]:
        rollout, episodes = self._blank_rollout(steps), []
        for step in range(steps):
            outputs, rollout.values[step], self._memory, activations = self._policy.decide(
                self._observations, self._previous, self._memory
            )
            if keep_activations:
                rollout.activations.append(activations)
            rollout.previous[step], rollout.outputs[step] = self._previous, outputs
            rollout.actions[step] = self._distribution.sample(outputs, self._generator)
            episodes += self._step_envs(rollout, step)
        following = np.concatenate([rollout.values[1:], self._peek_values()[None]])
        rollout.next_values[~rollout.ended] = following[~rollout.ended]
        return rollout, episodes

    def _step_envs(self, rollout: Rollout, step: int) -> list[Episode]:
        self._observations = rollout.observations[step + 1]
        self._previous = self._distribution.as_previous(rollout.actions[step])
        actions = self._distribution.for_env(rollout.actions[step])
        results = [env.step(action) for env, action in zip(self._envs, actions, strict=True)]
        observations, rewards, terminated, truncated, infos = zip(*results, strict=True)
        np.stack(observations, out=self._observations)
        rollout.rewards[step] = rewards
        rollout.terminated[step], rollout.truncated[step] = terminated, truncated
        if any(truncated):
            rollout.next_values[step] = self._peek_values()
        ended = [index for index in range(len(results)) if terminated[index] or truncated[index]]
        for index in ended:
            rollout.not_finite = infos[index].get(NOT_FINITE, rollout.not_finite)
            self._observations[index], _ = self._envs[index].reset()
            self._previous[index] = 0
        # A life that ends in the middle of a game has no totals, nor has a head start.
        return [episode_record(infos[index]) for index in ended if "episode" in infos[index]]

    def _peek_values(self) -> np.ndarray:
        return self._policy.decide(self._observations, self._previous, self._memory).values

    def _blank_rollout(self, steps: int) -> Rollout:
        shape, first = (steps, len(self._envs)), self._observations
        size, continuous = self._policy.spaces.action_size, self._policy.spaces.continuous
        observations = np.empty((steps + 1, *first.shape), first.dtype)
        observations[0] = first
        return Rollout(
            observations=observations,
            memory=np.asarray(self._memory),
            activations=[],
            previous=np.zeros((steps, *self._previous.shape), np.float32),
            outputs=np.zeros((steps, *self._example.outputs.shape), np.float32),
            actions=np.zeros((*shape, size), np.float32)
            if continuous
            else np.zeros(shape, "int32"),
            values=np.zeros((steps, *self._example.values.shape), np.float32),
            next_values=np.zeros((steps, *self._example.values.shape), np.float32),
            rewards=np.zeros(shape, np.float32),
            terminated=np.zeros(shape, bool),
            truncated=np.zeros(shape, bool),
        )
