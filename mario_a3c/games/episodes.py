"""What is kept of a finished episode."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games.coverage import Coverage
from mario_a3c.wrappers.base import Options, Reset, Step

Episode = dict[str, Any]

MARIO_FACTS = {"distance": int, "flag": bool, "stage": str}

_MEANS = {
    "return": "mean_return",
    "length": "mean_length",
    "distance": "mean_distance",
    "flag": "flag_rate",
    "solved": "solved_rate",
}


def facts_in(info: Mapping[str, Any], kinds: Mapping[str, type]) -> dict[str, Any]:
    """Return all of these as plain values, or none: a game may use a name for something else."""
    try:
        return {name: kind(info[name]) for name, kind in kinds.items()}
    except (KeyError, TypeError, ValueError, OverflowError):
        return {}


class EpisodeTotals(gym.Wrapper, RecordConstructorArgs):
    """Counts the game's own return and places, whatever is paid further out."""

    is_preprocessed = True  # marks `make_env`'s games, should one come back as an `--env`

    def __init__(self, env: gym.Env, facts: Mapping[str, type]) -> None:
        RecordConstructorArgs.__init__(self, facts=facts)
        gym.Wrapper.__init__(self, env)
        self._facts, self._return, self._length = facts, 0.0, 0
        self._coverage = Coverage()
        # Mario works his place out only when asked, which keeps it out of `info`.
        self._locate = getattr(env.unwrapped, "coverage_place", None)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._return, self._length = 0.0, 0
        observation, self._info = self.env.reset(seed=seed, options=options)
        self._note_place()
        return observation, self._info

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self._return += float(result[1])
        self._length, self._info = self._length + 1, result[4]
        self._note_place()
        return result

    def _note_place(self) -> None:
        self._coverage.note({"place": self._locate()} if self._locate else self._info)

    def take_coverage(self) -> Coverage:
        reached, self._coverage = self._coverage, Coverage()
        return reached

    def episode_so_far(self) -> Episode:
        return {"return": self._return, "length": self._length} | facts_in(self._info, self._facts)


def episode_means(episodes: Sequence[Episode]) -> dict[str, float]:
    return {
        name: fmean(episode[key] for episode in episodes)
        for key, name in _MEANS.items()
        if episodes and all(key in episode for episode in episodes)
    }


def merit(episode: Episode) -> tuple[float, ...]:
    """Better episodes compare higher. Among Mario's clears, the quicker has the higher return."""
    if episode.get("flag"):
        return 1, episode["return"]
    return 0, episode["distance" if "distance" in episode else "return"]
