"""The A3C loop: pull weights, play, compute gradients, push them."""

import contextlib
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.curiosity.settings import CuriositySettings
from mario_a3c.games.batch import Batch
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.learner import ParameterServer, algorithm, pull_policy
from mario_a3c.learners.rollouts import Actor, Rollout
from mario_a3c.learners.self_imitation import SelfImitation
from mario_a3c.maths.statistics import Moments
from mario_a3c.maths.stillness import Stillness
from mario_a3c.runtime import on_device
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.training.teachers import seated


class Job(NamedTuple):
    """All that a worker is told."""

    config: Config
    spaces: Spaces
    worker: int = 0
    first_step: int = 0
    teacher: Checkpoint | None = None


class Report(NamedTuple):
    worker: int
    step: int  # the shared model's count after this rollout
    metrics: dict[str, float]
    episodes: list[Episode]
    coverage: Coverage = Coverage()


class Worker:
    def __init__(self, job: Job, games: Batch, server: ParameterServer) -> None:
        config = job.config
        self._job, self._server = job, server
        # The step is part of the seed, so that a resumed run does not replay its first episodes.
        generator = np.random.default_rng([config.seed, job.worker, job.first_step])
        self._policy = algorithm(config).build_policy(config, job.spaces, config.seed)
        teacher, games = seated(job.teacher, job.spaces, games) if job.teacher else (None, games)
        self._actor = Actor(self._policy, games, generator, teacher)
        self._learners = [algorithm(config)(config, self._policy, generator)]
        if config.self_imitation:
            self._learners.append(SelfImitation(config, self._policy, generator))
        self._curiosity = build_curiosity(config.only(CuriositySettings), job.spaces, config.seed)
        self._unshared = Moments()  # of the last rollout's observations
        self._unshared_stillness: Stillness | None = None
        if config.blank_static and not job.spaces.vector_size:
            self._unshared_stillness = Stillness(0, np.zeros(job.spaces.shape[:2]))

    def train_on_rollout(self) -> Report:
        server, vector_size = self._server, self._job.spaces.vector_size
        pull_policy(self._policy, server)
        if vector_size:  # between rollouts, so that acting and learning standardise alike
            self._policy.observation_moments = server.merge("observation", self._unshared)
            self._unshared = Moments()
        if self._unshared_stillness:
            self._policy.stillness = server.merge("stillness", self._unshared_stillness)
        rollout, episodes = self._actor.collect(self._job.config.rollout)
        if self._unshared_stillness:
            self._unshared_stillness = Stillness.of(rollout.observations)
        if rollout.not_finite:
            server.reject(rollout.not_finite)
            return Report(self._job.worker, server.count(0), {}, [])
        if vector_size:
            self._unshared = Moments.of(rollout.observations[1:].reshape(-1, vector_size))
        metrics = self._add_bonuses(rollout)
        for learner in self._learners:
            metrics |= learner.learn(rollout, server)
        return Report(self._job.worker, server.count(rollout.rewards.size), metrics, episodes)

    def _add_bonuses(self, rollout: Rollout) -> dict[str, float]:
        """Pay for curiosity, and train the network that gave it."""
        curiosity, server, distribution = self._curiosity, self._server, self._policy.distribution
        if curiosity is None:
            return {}
        if curiosity.variables:
            curiosity.load(server.pull("curiosity"))
        taken, expected = (
            distribution.encode(rollout.actions),
            distribution.expected(rollout.outputs),
        )
        bonus, gradient, metrics = curiosity.study(
            self._policy.standardize(rollout.observations),
            taken,
            rollout.ended,
            np.concatenate(expected) if curiosity.knows_policy else expected.mean((0, 1)),
            None if curiosity.spaces.continuous else (taken * expected).sum(-1) + 1e-8,
        )
        if curiosity.variables:
            server.push("curiosity", gradient)
        moments = server.merge("bonus", Moments.of(bonus[~rollout.ended]))
        bonus = curiosity.normalized(bonus, moments)
        rollout.bonuses = bonus - curiosity.settings.boredom
        rollout.bonus_weight = weight = curiosity.settings.curiosity_weight
        return metrics | {"intrinsic_reward": weight * float(bonus.mean())}


def rollouts(job: Job, server: ParameterServer) -> Generator[Report, None, None]:
    """Build a worker and its games here, and train for as long as it is asked to."""
    config, game = job.config, find_game(job.config.env)
    games = game.training_batch(config, config.envs_per_thread)
    with contextlib.closing(games), on_device(config.device, config.bfloat16):
        worker = Worker(job, games, server)
        while True:
            report = worker.train_on_rollout()
            yield report._replace(coverage=games.take_coverage(range(len(games))))
