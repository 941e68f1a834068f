"""Chooses where training episodes start: on which stage, and at which moment of it."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.mario.env import MarioEnv, Moment
from mario_a3c.games.mario.stages import Level, parse_levels
from mario_a3c.wrappers.base import Options, Reset, Step

_MASTERY_MEMORY = 20  # episodes
_MASTERED_WEIGHT = 0.1  # so that a mastered stage is not forgotten
_STEPS_BETWEEN_MOMENTS, _MOMENTS_REWOUND, _REWINDS_KEPT = 6, 6, 64
# A retry that has got this far past its start has passed the trouble, and may as well end.
_RETRY_STEPS = 3 * _STEPS_BETWEEN_MOMENTS * _MOMENTS_REWOUND


class Curriculum:
    """What one worker knows of the stages. All of its environments share it."""

    def __init__(self, config: Config, on_routes: Mapping[Level, Sequence[Moment]]) -> None:
        self._config, self._on_routes = config, on_routes
        self._levels = parse_levels(config.env)
        self._mastery = dict.fromkeys(self._levels, 0.0)
        self._rewinds = {level: deque[Moment](maxlen=_REWINDS_KEPT) for level in self._levels}
        self.has_choices = len(self._levels) > 1 or bool(
            config.route_starts or config.rewind_starts
        )
        self.rewinds = config.rewind_starts > 0

    def next_start(self, generator: np.random.Generator) -> tuple[Level, Moment | None]:
        weights = 1 + _MASTERED_WEIGHT - np.array(list(self._mastery.values()))
        level = self._levels[generator.choice(len(weights), p=weights / weights.sum())]
        draw, config = generator.random(), self._config
        moments: Sequence[Moment] = ()
        if draw < config.route_starts:
            moments = self._on_routes.get(level, ())
        elif draw < config.route_starts + config.rewind_starts:
            moments = self._rewinds[level]
        return level, moments[int(generator.integers(len(moments)))] if moments else None

    def note_whole_episode(self, level: Level, cleared: bool) -> None:
        if self._config.reward != "none":  # or the choice of stage would tell of the flag
            self._mastery[level] += (cleared - self._mastery[level]) / _MASTERY_MEMORY

    def note_failure(self, level: Level, before: Moment) -> None:
        self._rewinds[level].append(before)


class Coached(gym.Wrapper):
    """Start where the curriculum says. An episode with a head start is left out of the logs."""

    def __init__(self, env: gym.Env, curriculum: Curriculum) -> None:
        super().__init__(env)
        assert isinstance(env.unwrapped, MarioEnv)
        self._mario, self._curriculum = env.unwrapped, curriculum
        self._recent = deque[Moment](maxlen=_MOMENTS_REWOUND)
        self._generator = np.random.default_rng()

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        if seed is not None:
            self._generator = np.random.default_rng([seed, 1])
        self._level, moment = self._curriculum.next_start(self._generator)
        self._has_head_start, self._steps = moment is not None, 0
        self._recent.clear()
        return self.env.reset(seed=seed, options={"level": self._level, "moment": moment})

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._steps += 1
        if terminated or truncated:
            self._finish(info)
        elif self._has_head_start and self._steps >= _RETRY_STEPS:
            truncated = True
        elif self._curriculum.rewinds and self._steps % _STEPS_BETWEEN_MOMENTS == 0:
            self._recent.append(self._mario.moment())
        return observation, reward, terminated, truncated, info

    def _finish(self, info: dict[str, Any]) -> None:
        if self._has_head_start:
            del info["episode"]
            return
        self._curriculum.note_whole_episode(self._level, info["flag"])
        if self._recent and not info["flag"]:
            for moment in list(self._recent)[: _MOMENTS_REWOUND // 2]:
                self._curriculum.note_failure(self._level, moment)


class ExactStart(gym.Wrapper):
    """In place of random no-ops, obey a reset's option: a "moment", or a "wait" in frames."""

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        moment, wait = (options or {}).get("moment"), (options or {}).get("wait")
        if moment is None and wait is None:
            return self.env.reset(seed=seed, options=options)
        mario = self.unwrapped
        assert isinstance(mario, MarioEnv)
        mario.reset(seed=seed)
        if moment:
            mario.resume(moment)
        else:
            mario.play(0, wait or 0)
        return mario.nes.gray(), mario.info()
