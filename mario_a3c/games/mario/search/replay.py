"""Plays a route as an agent would see it."""

import contextlib
import dataclasses
from typing import NamedTuple

import numpy as np

from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.settings import MarioSettings


class Replay(NamedTuple):
    frames: np.ndarray  # what the agent sees before each action: one frame, or all of the tiles
    actions: np.ndarray


def replay(settings: MarioSettings, route: Route, wait: int) -> Replay:
    exact = dataclasses.replace(
        settings, frame_stack=1, sticky=0, sticky_frames=0, episode_steps=0, stall_steps=0
    )
    frames, is_stacked = [], settings.observation != "tiles"
    with contextlib.closing(MarioGame(route.level.id).make_env(exact)) as env:
        observation, _ = env.reset(seed=wait, options={"wait": wait})
        for action in route.actions:
            frames.append(observation[..., 0] if is_stacked else observation)
            observation, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
    return Replay(np.array(frames), np.frombuffer(route.actions, np.uint8, len(frames)))
