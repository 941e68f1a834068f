"""An agent's play as a stream of emulator frames, each with what the agent saw and thought."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mario_a3c.config import Config
from mario_a3c.games.episodes import Episode, episode_record
from mario_a3c.games.factory import action_names, build_env
from mario_a3c.games.mario.env import FRAMES_PER_SECOND, MarioEnv
from mario_a3c.playing.evaluation import EVALUATION, episode_seeds
from mario_a3c.playing.network_player import Brain

TRACE_STEPS = 144
CLOSING_FRAMES = 90  # shown after the fall or the flag


@dataclass(frozen=True, eq=False)
class Thought:
    """One agent step."""

    observation: np.ndarray  # standardised
    action_names: tuple[str, ...]
    levels: np.ndarray  # each action's probability, or if they are continuous, its value
    chosen: int | None  # None if they are continuous
    curiosity: tuple[float, ...] | None  # the latest bonuses, in deviations, newest last
    info: dict[str, Any]  # after the step
    episode: int
    total_reward: float
    note: str = ""  # on the action, such as the option that chose it
    is_route: bool = False


Frame = tuple[np.ndarray, Thought]


class Performance:
    def __init__(
        self, brain: Brain, config: Config, seed: int, greedy: bool = False, filmed: bool = True
    ) -> None:
        self._brain, self._seed, self._greedy = brain, seed, greedy
        self._screens: list[np.ndarray] = []
        self.env = build_env(config, on_frame=self._screens.append if filmed else None)
        self._action_names = action_names(self.env)
        self.frames_per_second = int(self.env.metadata.get("render_fps") or FRAMES_PER_SECOND)
        self.episodes: list[Episode] = []

    def close(self) -> None:
        self.env.close()

    def frames(self, episodes: int | None) -> Iterator[Frame]:
        """Play this many episodes, or for ever."""
        for number in itertools.count() if episodes is None else range(episodes):
            for thought in self.thoughts(number):
                yield from self._drain(thought)
            if isinstance(self.env.unwrapped, MarioEnv):
                self.env.unwrapped.play_on(CLOSING_FRAMES)
                yield from self._drain(thought)

    def _drain(self, thought: Thought) -> list[Frame]:
        frames = [(screen, thought) for screen in self._screens]
        self._screens.clear()
        return frames

    def thoughts(self, number: int) -> Iterator[Thought]:
        """Play the episode that has this number in an evaluation with the same seed."""
        env_seed, generator = episode_seeds(self._seed, EVALUATION, number)
        game = self.env.unwrapped
        goes_on = isinstance(game, MarioEnv) and game.has_next_life
        brain = self._brain
        observation, info = self.env.reset(
            seed=None if goes_on else env_seed, options=brain.reset_options
        )
        distribution, curiosity = brain.distribution, brain.curiosity
        previous, memory, total, ended = distribution.no_previous(1), None, 0.0, False
        if curiosity:
            curiosity.forget()
        trace: deque[float] = deque(maxlen=TRACE_STEPS)
        while not ended:
            stages = [info.get("stage", "")]
            outputs, memory = brain.outputs(observation[None], previous, memory, stages)
            action = distribution.sample(outputs[0], generator, self._greedy)
            previous, encoded = distribution.as_previous(action)[None], distribution.encode(action)
            following, reward, terminated, truncated, info = self.env.step(
                distribution.for_env(action)
            )
            seen, total, ended = (
                brain.standardize(observation),
                total + float(reward),
                terminated or truncated,
            )
            if curiosity:
                bonus = curiosity.watch(seen, encoded, brain.standardize(following))
                trace.append(bonus / brain.checkpoint.bonus_moments.scale)
            if ended:
                self.episodes.append(episode_record(info))
            continuous = brain.spaces.continuous
            yield Thought(
                seen,
                self._action_names,
                encoded if continuous else distribution.expected(outputs[0]),
                None if continuous else int(encoded.argmax()),
                tuple(trace) if curiosity else None,
                info,
                number,
                total,
                distribution.describe(action),
                brain.is_route,
            )
            observation = following
