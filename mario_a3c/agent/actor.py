"""Plays a batch of environments with the local policy, one rollout at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from mario_a3c.agent.policy import Policy
from mario_a3c.agent.sampling import NO_ACTION, log_softmax, sample
from mario_a3c.envs.episodes import Episode, episode_record
from mario_a3c.envs.finite import NOT_FINITE
from mario_a3c.runtime import Tensor


@dataclass
class Rollout:
    """Arrays are [T, B], except where noted."""

    observations: np.ndarray  # [T + 1, B, ...]; after an episode's end comes the next one's start
    memory: np.ndarray  # [B, M], before the first step
    activations: list[list[Tensor]]  # of the encoder, for each step and layer
    previous_actions: np.ndarray
    actions: np.ndarray
    log_policy: np.ndarray  # [T, B, A]
    values: np.ndarray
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
        self._observations = np.stack(
            [env.reset(seed=int(generator.integers(2**63)))[0] for env in envs]
        )
        self._previous_actions = np.full(len(envs), NO_ACTION, np.int32)
        self._memory = policy.blank_memory(len(envs))

    def collect(self, steps: int, keep_activations: bool = True) -> tuple[Rollout, list[Episode]]:
        rollout, episodes = self._blank_rollout(steps), []
        for step in range(steps):
            logits, rollout.values[step], self._memory, activations = self._policy.decide(
                self._observations, self._previous_actions, self._memory
            )
            if keep_activations:
                rollout.activations.append(activations)
            rollout.previous_actions[step] = self._previous_actions
            rollout.log_policy[step] = log_softmax(logits)
            rollout.actions[step] = sample(logits, self._generator)
            episodes += self._step_envs(rollout, step)
        following = np.vstack([rollout.values[1:], self._peek_values()])
        rollout.next_values = np.where(rollout.ended, rollout.next_values, following)
        return rollout, episodes

    def _step_envs(self, rollout: Rollout, step: int) -> list[Episode]:
        self._observations = rollout.observations[step + 1]
        self._previous_actions = rollout.actions[step].copy()
        results = [
            env.step(action)
            for env, action in zip(self._envs, self._previous_actions.tolist(), strict=True)
        ]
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
            self._previous_actions[index] = NO_ACTION
        return [episode_record(infos[index]) for index in ended]

    def _peek_values(self) -> np.ndarray:
        return self._policy.decide(self._observations, self._previous_actions, self._memory).values

    def _blank_rollout(self, steps: int) -> Rollout:
        shape = (steps, len(self._envs))
        observations = np.empty((steps + 1, *self._observations.shape), np.uint8)
        observations[0] = self._observations
        return Rollout(
            observations=observations,
            memory=np.asarray(self._memory),
            activations=[],
            previous_actions=np.zeros(shape, np.int32),
            actions=np.zeros(shape, np.int32),
            log_policy=np.zeros((*shape, self._policy.action_count), np.float32),
            values=np.zeros(shape, np.float32),
            next_values=np.zeros(shape, np.float32),
            rewards=np.zeros(shape, np.float32),
            terminated=np.zeros(shape, bool),
            truncated=np.zeros(shape, bool),
        )
