"""Plays routes as an agent would see them, to get examples to imitate and moments to start from."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.factory import build_env
from mario_a3c.games.mario.env import MarioEnv, Moment
from mario_a3c.games.mario.stages import Level
from mario_a3c.storage.route_file import Route
from mario_a3c.wrappers.actions import button_bytes

_STEPS_BETWEEN_MOMENTS = 8


class Replay(NamedTuple):
    frames: np.ndarray  # what the agent sees before each action
    actions: np.ndarray


def replay(config: Config, route: Route, wait: int) -> Replay:
    exact = dataclasses.replace(
        config, env=route.level.id, frame_stack=1, sticky=0, episode_steps=0, stall_steps=0
    )
    frames = []
    with contextlib.closing(build_env(exact)) as env:
        observation, _ = env.reset(seed=wait, options={"wait": wait})
        for action in route.actions:
            frames.append(observation[..., 0])
            observation, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
    return Replay(np.array(frames), np.frombuffer(route.actions, np.uint8, len(frames)))


def moments_along(config: Config, routes: Sequence[Route]) -> dict[Level, list[Moment]]:
    moments = defaultdict(list)
    for route in routes:
        buttons = button_bytes(route.action_set)
        with contextlib.closing(MarioEnv(route.level, config.emulator)) as mario:
            mario.start_after(route.waits[0])
            for step, action in enumerate(route.actions):
                if step % _STEPS_BETWEEN_MOMENTS == 0:
                    moments[route.level].append(mario.moment())
                if any(mario.play(buttons[action], route.frame_skip)[1:]):
                    break
    return dict(moments)
