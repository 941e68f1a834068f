"""Plays routes as an agent would see them, to get examples to imitate and states to start from."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mario_a3c.games.mario.env import MarioEnv, SavedState
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.stages import Level
from mario_a3c.games.settings import GameSettings
from mario_a3c.wrappers.actions import button_bytes

_STEPS_BETWEEN_STATES = 8


class Replay(NamedTuple):
    frames: np.ndarray  # what the agent sees before each action: one frame, or all of the tiles
    actions: np.ndarray


def replay(settings: GameSettings, route: Route, wait: int) -> Replay:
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


def states_along(settings: GameSettings, routes: Sequence[Route]) -> dict[Level, list[SavedState]]:
    states = defaultdict(list)
    for route in routes:
        buttons = button_bytes(route.action_set)
        with contextlib.closing(MarioEnv(route.level, settings.emulator)) as mario:
            mario.start_after(route.waits[0])
            for step, action in enumerate(route.actions):
                if step % _STEPS_BETWEEN_STATES == 0:
                    states[route.level].append(mario.save_state())
                if any(mario.play(buttons[action], route.frame_skip)[1:]):
                    break
    return dict(states)
