"""The A3C loop (Mnih et al. 2016): pull the shared weights, play a rollout, and push gradients."""

import contextlib
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.going_back import GoingBack
from mario_a3c.curiosity.archive.places import SharedArchive
from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.curiosity.reward import IntrinsicReward
from mario_a3c.games.batch import Batch
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode
from mario_a3c.games.families import find_game
from mario_a3c.games.maps import Atlas, Spot
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Actor
from mario_a3c.learners.learner import Learner, algorithm, pull_policy
from mario_a3c.learners.self_imitation import SelfImitation
from mario_a3c.learners.teaching import Teacher, WatchedGames
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import ViewWrapper
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.runtime import on_device
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.curiosity import CuriositySettings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.training.spotting import SpottedGames


class Job(NamedTuple):
    """All that a worker is told."""

    config: Config
    spaces: Spaces
    worker: int = 0  # its number
    first_step: int = 0  # the run's count of steps when it starts
    teacher: Checkpoint | None = None
    view_wrapper: ViewWrapper | None = None
    archive: SharedArchive | None = None  # if it is to go back
    atlas: Atlas | None = None  # if a window shows where its players are


class Report(NamedTuple):
    """What a worker tells the supervisor after each rollout."""

    worker: int
    step: int  # the run's count after this rollout
    metrics: dict[str, float]
    episodes: list[Episode]
    coverage: Coverage = Coverage()
    spots: Sequence[Sequence[Spot]] = ()  # of each game, every few steps, if the job has an atlas


class Worker(NamedTuple):
    actor: Actor
    curiosity: IntrinsicReward | None
    learners: Sequence[Learner]
    client: ParameterClient

    def train_on_rollout(self, steps: int) -> tuple[int, dict[str, float], list[Episode]]:
        """Play so many steps in each game, and learn from them.

        Return the run's count of steps, the metrics by name, and the episodes that ended.
        """
        policy = self.actor.policy
        client = self.client

        pull_policy(policy, client)
        self.actor.share_observations(client)
        rollout, episodes = self.actor.collect(steps)
        if rollout.not_finite:
            client.reject(rollout.not_finite)
            return client.count(0), {}, []

        metrics: dict[str, float] = {}
        if self.curiosity:
            seen = policy.standardize(rollout.observations)
            actions = policy.distribution.encode(rollout.actions)
            rollout.bonuses, metrics = self.curiosity.learn(seen, actions, rollout.ended, client)
            if self.curiosity.runs_past_deaths:
                rollout.run_on_past_deaths()
        for learner in self.learners:
            metrics |= learner.learn(rollout, client)
        return client.count(rollout.rewards.size), metrics, episodes


def build_worker(job: Job, games: Batch, client: ParameterClient) -> Worker:
    """Return a worker that plays these games, with its own copy of each network."""
    config = job.config
    # The step is part of the seed, so that a resumed run does not replay its first episodes.
    generator = np.random.default_rng([config.seed, job.worker, job.first_step])
    policy = algorithm(config).build_policy(config, job.spaces, config.seed)
    policy.view_wrapper = job.view_wrapper

    if job.archive is not None:
        states = find_game(config.env).saved_states(config)
        assert states
        games = GoingBack(games, job.spaces, states, job.archive, config, generator)

    learners = [algorithm(config)(config, policy, generator)]
    if job.teacher:
        games = _watched_by(job.teacher, job, games)
        teacher = Teacher(NetworkPlayer(job.teacher).policy, games, config.teacher_weight)
        learners[0].extra_terms.append(teacher)
    if config.self_imitation:
        learners.append(SelfImitation(config, policy, generator))

    bonus = build_curiosity(config.only(CuriositySettings), job.spaces, config.seed)
    curiosity = IntrinsicReward(bonus, config.reward_scale, generator) if bonus else None
    return Worker(Actor(policy, games, generator), curiosity, learners, client)


def _watched_by(teacher: Checkpoint, job: Job, games: Batch) -> WatchedGames:
    """A teacher sees what its student sees, or else tiles."""
    if teacher.spaces == job.spaces:
        return WatchedGames(games, games.observations)
    return WatchedGames(*find_game(job.config.env).with_tiles(games))


def rollouts(job: Job, client: ParameterClient) -> Generator[Report, None, None]:
    """Build a worker and its games on this thread, and train for as long as it is asked to."""
    config = job.config
    games = find_game(config.env).training_batch(config, config.envs_per_thread)
    with contextlib.closing(games), on_device(config.device, config.bfloat16):
        spotted = SpottedGames(games, job.atlas) if job.atlas else None
        worker = build_worker(job, spotted or games, client)
        while True:
            step, metrics, episodes = worker.train_on_rollout(config.rollout)
            coverage = games.take_coverage(range(len(games)))
            spots = spotted.take_spots() if spotted else []
            yield Report(job.worker, step, metrics, episodes, coverage, spots)
