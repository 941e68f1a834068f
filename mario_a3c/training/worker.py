"""The A3C loop: pull weights, play, compute gradients, push them."""

import contextlib
from collections.abc import Generator, Sequence
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from mario_a3c.config import Config
from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.games.episodes import Episode
from mario_a3c.games.factory import training_env
from mario_a3c.games.mario.curriculum import Curriculum
from mario_a3c.games.mario.search.replay import moments_along
from mario_a3c.games.spaces import Spaces
from mario_a3c.kinds import build_learner, build_policy
from mario_a3c.learners.imitation import Imitation
from mario_a3c.learners.learner import Model, pull_policy
from mario_a3c.learners.rollouts import Actor, Rollout
from mario_a3c.maths.statistics import Moments
from mario_a3c.storage.route_file import Route


class Report(NamedTuple):
    worker: int
    step: int  # the shared model's count after this rollout
    metrics: dict[str, float]
    episodes: list[Episode]


class Worker:
    def __init__(
        self,
        config: Config,
        index: int,
        envs: Sequence[gym.Env],
        model: Model,
        first_step: int = 0,
        routes: Sequence[Route] = (),
    ) -> None:
        self._config, self._index, self._model = config, index, model
        # The step is part of the seed, so that a resumed run does not replay its first episodes.
        generator = np.random.default_rng([config.seed, index, first_step])
        spaces = Spaces.of(envs[0])
        self._policy = build_policy(config, spaces)
        self._actor = Actor(self._policy, envs, generator)
        self._lessons = [build_learner(config, self._policy, generator)]
        if routes and config.imitation_updates:
            self._lessons.append(Imitation(config, self._policy, routes, index, generator))
        self._curiosity = build_curiosity(config, spaces)
        self._unshared = Moments()  # of the last rollout's observations

    def train_on_rollout(self) -> Report:
        pull_policy(self._policy, self._model)
        self._share_observations()
        reuses = self._config.algo == "appo"
        rollout, episodes = self._actor.collect(self._config.rollout, keep_activations=not reuses)
        if rollout.not_finite:
            self._model.reject(rollout.not_finite)
            return Report(self._index, self._model.count(0), {}, [])
        if size := self._policy.spaces.vector_size:
            self._unshared = Moments.of(rollout.observations[1:].reshape(-1, size))
        rewards, metrics = self._rewards(rollout)
        for lesson in self._lessons:
            metrics |= lesson.learn(rollout, rewards, self._model)
        return Report(self._index, self._model.count(rewards.size), metrics, episodes)

    def _share_observations(self) -> None:
        """Between rollouts, so that acting and learning standardise alike."""
        if self._policy.spaces.vector_size:
            self._policy.observation_moments = self._model.merge("observation", self._unshared)
            self._unshared = Moments()

    def _rewards(self, rollout: Rollout) -> tuple[np.ndarray, dict[str, float]]:
        """Add the intrinsic reward, and train the network that gave it."""
        if self._curiosity is None:
            return rollout.rewards, {}
        self._curiosity.predictor.load(self._model.pull("curiosity"))
        distribution = self._policy.distribution
        bonus, gradient, metrics = self._curiosity.study(
            self._policy.standardize(rollout.observations),
            distribution.encode(rollout.actions),
            rollout.ended,
            distribution.expected(rollout.outputs),
        )
        self._model.push("curiosity", gradient)
        moments = self._model.merge("bonus", Moments.of(bonus[~rollout.ended]))
        intrinsic = self._curiosity.reward(bonus, moments)
        metrics["intrinsic_reward"] = float(intrinsic.mean())
        return rollout.rewards + intrinsic, metrics


def rollouts(
    config: Config, index: int, model: Model, first_step: int, routes: Sequence[Route]
) -> Generator[Report, None, None]:
    """Build a worker and its environments here, and train for as long as it is asked to."""
    curriculum = Curriculum(config, moments_along(config, routes) if config.route_starts else {})
    with contextlib.ExitStack() as stack:
        envs = [
            stack.enter_context(training_env(config, curriculum))
            for _ in range(config.envs_per_thread)
        ]
        worker = Worker(config, index, envs, model, first_step, routes)
        while True:
            yield worker.train_on_rollout()
