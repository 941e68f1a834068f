"""Wrappers that change how many frames pass."""

from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from mario_a3c.wrappers.base import Options, Reset, Step, check_count


def _hold(env: gym.Env, action: Any, frames: int) -> Step:
    """Repeat an action until `frames` have passed or the episode ends, summing the rewards.

    An environment with a `hold` method does this itself, and need draw only the last frame.
    """
    if hasattr(env, "hold"):
        return env.hold(action, frames)
    total = 0.0
    for _ in range(frames):
        observation, reward, terminated, truncated, info = env.step(action)
        total += float(reward)
        if terminated or truncated:
            break
    return observation, total, terminated, truncated, info


class FrameSkip(gym.Wrapper, RecordConstructorArgs):
    """Hold each action for several frames, and return the last frame and the summed reward."""

    def __init__(self, env: gym.Env, frames: int = 4) -> None:
        RecordConstructorArgs.__init__(self, frames=frames)
        gym.Wrapper.__init__(self, env)
        check_count("frames", frames, 1)
        self._frames = frames
        # Gymnasium's video recorder takes one picture a step, so it needs the rate of steps.
        if frame_rate := env.metadata.get("render_fps"):
            step_rate = frame_rate / frames
            if step_rate == int(step_rate):
                step_rate = int(step_rate)
            self.metadata = env.metadata | {"render_fps": step_rate}

    def step(self, action: Any) -> Step:
        return _hold(self.env, action, self._frames)


class NoopStart(gym.Wrapper, RecordConstructorArgs):
    """Start each episode with action 0 for a random 0 to `most` steps, so that episodes differ."""

    def __init__(self, env: gym.Env, most: int = 30) -> None:
        RecordConstructorArgs.__init__(self, most=most)
        gym.Wrapper.__init__(self, env)
        check_count("most", most, 0)
        self._most = most

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        if options and "state" in options:  # it goes on from a saved state
            return observation, info
        noops = int(self.np_random.integers(self._most + 1))
        if noops:
            observation, _, terminated, truncated, info = self.hold(0, noops)
            if terminated or truncated:  # the wait outlasted the episode, so do without one
                return self.env.reset(options=options)
        return observation, info

    def hold(self, action: Any, frames: int) -> Step:
        """Let a `FrameSkip` further out reach the game's own, quicker `hold`."""
        return _hold(self.env, action, frames)
