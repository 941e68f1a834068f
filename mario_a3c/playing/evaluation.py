"""Scores an agent by the evaluation protocol."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.config import Config, parse_number, parse_setting, usable_cores
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode, episode_means, episode_record
from mario_a3c.games.factory import build_env
from mario_a3c.games.mario.stages import parse_levels
from mario_a3c.maths.statistics import mean_interval, wilson_interval
from mario_a3c.playing.agent import AgentSource, prepare
from mario_a3c.playing.network_player import Brain
from mario_a3c.playing.players import Troupe
from mario_a3c.wrappers.base import Step

# Separate streams of seeds, so that no agent is scored on the episodes that picked it.
EVALUATION, VALIDATION = 0, 1

_BATCH = 10
_MOST_EPISODES = 100_000


def episode_seeds(seed: int, stream: int, episode: int) -> tuple[int, np.random.Generator]:
    """Return the environment's seed and the agent's generator for one episode."""
    generator = np.random.default_rng([seed, stream, episode, 0xE7A1])
    return int(generator.integers(2**63)), generator


class Arena:
    """Plays episodes side by side. Each has its own seeds, so the company does not change it."""

    def __init__(self, config: Config, episodes: int) -> None:
        self._episodes = episodes
        self._envs = [build_env(config) for _ in range(min(_BATCH, episodes))]
        # Only nes-py is slow enough to repay the hand-over to other threads.
        self._pool = ThreadPoolExecutor(usable_cores()) if config.emulator == "nes-py" else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
        for env in self._envs:
            env.close()

    def _step(self, slot: int, action: Any) -> Step:
        return self._envs[slot].step(action)

    def play(
        self,
        brain: Brain,
        seed: int,
        stream: int,
        greedy: bool = False,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Iterator[Episode]:
        """Yield episodes as they finish, each with its number."""
        space = self._envs[0].observation_space
        assert isinstance(space, gym.spaces.Box)
        observations = np.zeros((len(self._envs), *space.shape), space.dtype)
        distribution = brain.distribution
        previous = distribution.no_previous(len(self._envs))
        stages = [""] * len(self._envs)
        waiting = iter(range(self._episodes))
        playing: dict[int, tuple[int, np.random.Generator]] = {}

        def start_next(slot: int) -> None:
            if (number := next(waiting, None)) is not None:
                env_seed, generator = episode_seeds(seed, stream, number)
                observations[slot], info = self._envs[slot].reset(seed=env_seed)
                previous[slot], stages[slot] = 0, info.get("stage", "")
                playing[slot] = number, generator

        for slot in range(len(self._envs)):
            start_next(slot)
        memory = None
        while playing and not cancelled():
            outputs, memory = brain.outputs(observations, previous, memory, stages)
            slots = list(playing)
            actions = np.stack(
                [distribution.sample(outputs[s], playing[s][1], greedy) for s in slots]
            )
            previous[slots] = distribution.as_previous(actions)
            each: Any = self._pool.map if self._pool else map
            results = list(each(self._step, slots, distribution.for_env(actions)))
            for slot, (observation, _, terminated, truncated, info) in zip(
                slots, results, strict=True
            ):
                observations[slot], stages[slot] = observation, info.get("stage", "")
                if terminated or truncated:
                    yield {"episode": playing.pop(slot)[0], **episode_record(info)}
                    start_next(slot)


def summarize(env: str, episodes: list[Episode]) -> dict[str, Any]:
    episodes = sorted(episodes, key=lambda episode: episode["episode"])
    means = episode_means(episodes)
    summary: dict[str, Any] = {"env": env, "episodes": len(episodes)}
    for key in ("return", "distance"):
        if (name := f"mean_{key}") in means:
            summary[name] = means[name]
            summary[f"{name}_ci95"] = list(mean_interval([episode[key] for episode in episodes]))
    if "flag_rate" in means:
        flags = sum(episode["flag"] for episode in episodes)
        summary["flag_rate"] = means["flag_rate"]
        summary["flag_rate_ci95"] = list(wilson_interval(flags, len(episodes)))
    return summary


def parse_episodes(episodes: Any) -> int:
    return parse_number("episodes", episodes, int, 1, _MOST_EPISODES)


def play_protocol(
    brain: Brain, config: Config, episodes: int, seed: int, greedy: bool
) -> Iterator[Episode]:
    """With several stages, each gets the episodes that it would get alone."""
    if brain.is_route:
        raise InputError("a route is not an agent, and has no score; `play` or `record` it")
    for env in [level.id for level in parse_levels(config.env)] or [config.env]:
        with contextlib.closing(Arena(dataclasses.replace(config, env=env), episodes)) as arena:
            yield from arena.play(brain, seed, EVALUATION, greedy)


def score(brain: Brain, env: str, episodes: list[Episode]) -> dict[str, Any]:
    summary, levels = summarize(env, episodes), parse_levels(env)
    for level in levels if len(levels) > 1 else ():
        own = summarize(level.id, [played for played in episodes if played["stage"] == level.name])
        if isinstance(brain, Troupe):
            own["agent"] = brain.agent_for(level.name)
        summary.setdefault("stages", {})[level.name] = own
    return summary


def evaluate(
    agent: AgentSource = None,
    *,
    env: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    greedy: bool = False,
    sticky: float = 0.0,
    emulator: str | None = None,
) -> dict[str, Any]:
    """Score an agent, and return what `mario-a3c eval --json` prints."""
    episodes, seed = parse_episodes(episodes), parse_setting("seed", seed)
    brain, config = prepare(agent, env, emulator, sticky)
    return score(brain, config.env, list(play_protocol(brain, config, episodes, seed, greedy)))
