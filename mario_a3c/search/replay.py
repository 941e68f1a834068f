"""Plays routes as an agent would see them, to get examples to imitate and moments to start from."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.envs.factory import build_env
from mario_a3c.envs.ids import Level
from mario_a3c.envs.mario import MarioEnv, Moment
from mario_a3c.storage.route_file import Route

_STEPS_BETWEEN_MOMENTS = 8


class Replayed(NamedTuple):
    """The arrays hold all routes, end to end."""

    observations: np.ndarray
    actions: np.ndarray
    moments: dict[Level, list[Moment]]


def replay(config: Config, routes: Sequence[Route]) -> Replayed:
    exact = dataclasses.replace(config, noops=0, sticky=0, episode_steps=0, stall_steps=0)
    observations, moments = [], defaultdict(list)
    with contextlib.closing(build_env(exact)) as env:
        mario = env.unwrapped
        assert isinstance(mario, MarioEnv)
        for route in routes:
            observation, _ = env.reset(seed=config.seed, options={"level": route.level})
            for step, action in enumerate(route.actions):
                if config.imitation_steps:
                    observations.append(observation)
                if step % _STEPS_BETWEEN_MOMENTS == 0:
                    moments[route.level].append(mario.moment())
                observation, *_ = env.step(action)
    actions = np.frombuffer(b"".join(route.actions for route in routes), np.uint8)
    return Replayed(np.array(observations), actions.astype(np.int32), dict(moments))
