"""The A3C loop: pull the shared weights, play a rollout, and push gradients."""

import contextlib
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.curiosity.reward import IntrinsicReward
from mario_a3c.games.batch import Batch
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Actor
from mario_a3c.learners.learner import Learner, algorithm, pull_policy
from mario_a3c.learners.self_imitation import SelfImitation
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import ViewWrapper
from mario_a3c.runtime import on_device
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.training.teachers import build_teacher


class Job(NamedTuple):
    """All that a worker is told."""

    config: Config
    spaces: Spaces
    worker: int = 0
    first_step: int = 0
    teacher: Checkpoint | None = None
    view_wrapper: ViewWrapper | None = None


class Report(NamedTuple):
    worker: int
    step: int  # the shared model's count after this rollout
    metrics: dict[str, float]
    episodes: list[Episode]
    coverage: Coverage = Coverage()


class Worker(NamedTuple):
    actor: Actor
    curiosity: IntrinsicReward | None
    learners: Sequence[Learner]
    client: ParameterClient

    def train_on_rollout(self, steps: int) -> tuple[int, dict[str, float], list[Episode]]:
        """Return the run's count of steps, the metrics, and the episodes that ended."""
        actor, policy, client = self.actor, self.actor.policy, self.client
        metrics: dict[str, float] = {}
        pull_policy(policy, client)
        actor.share_observations(client)
        rollout, episodes = actor.collect(steps)
        if rollout.not_finite:
            client.reject(rollout.not_finite)
            return client.count(0), {}, []
        if self.curiosity:
            seen = policy.standardize(rollout.observations)
            actions = policy.distribution.encode(rollout.actions)
            rollout.bonuses, metrics = self.curiosity.learn(seen, actions, rollout.ended, client)
        for learner in self.learners:
            metrics |= learner.learn(rollout, client)
        return client.count(rollout.rewards.size), metrics, episodes


def build_worker(job: Job, games: Batch, client: ParameterClient) -> Worker:
    config = job.config
    # The step is part of the seed, so that a resumed run does not replay its first episodes.
    generator = np.random.default_rng([config.seed, job.worker, job.first_step])
    policy = algorithm(config).build_policy(config, job.spaces, config.seed)
    policy.view_wrapper = job.view_wrapper
    teacher, games = (
        build_teacher(job.teacher, find_game(config.env), job.spaces, games)
        if job.teacher
        else (None, games)
    )
    learners = [algorithm(config)(config, policy, generator)]
    if config.self_imitation:
        learners.append(SelfImitation(config, policy, generator))
    bonus = build_curiosity(config.only(CuriositySettings), job.spaces, config.seed)
    curiosity = IntrinsicReward(bonus, config.reward_scale, generator) if bonus else None
    return Worker(Actor(policy, games, generator, teacher), curiosity, learners, client)


def rollouts(job: Job, client: ParameterClient) -> Generator[Report, None, None]:
    """Build a worker and its games here, and train for as long as it is asked to."""
    config = job.config
    games = find_game(config.env).training_batch(config, config.envs_per_thread)
    with contextlib.closing(games), on_device(config.device, config.bfloat16):
        worker = build_worker(job, games, client)
        while True:
            outcome = worker.train_on_rollout(config.rollout)
            yield Report(job.worker, *outcome, games.take_coverage(range(len(games))))
