"""What is kept of a finished episode."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games.own_wrappers import Unwrapped
from mario_a3c.wrappers.base import Options, Reset, Step

Episode = dict[str, Any]

# Mario has these, and any other game that does is scored as he is.
MARIO_FACTS = {"distance": int, "flag": bool, "stage": str}

_MEANS = {
    "return": "mean_return",
    "shaped_return": "mean_shaped_return",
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
    """Counts the game's own return, whatever is paid further out, and leaves `info` alone.

    With a user's wrapper further in, the return is that of `game`, which lies inside it.
    """

    is_preprocessed = True  # marks `make_env`'s games, should one come back as an `--env`

    def __init__(
        self, env: gym.Env, facts: Mapping[str, type], game: Unwrapped | None = None
    ) -> None:
        RecordConstructorArgs.__init__(self, facts=facts)
        gym.Wrapper.__init__(self, env)
        self._facts, self._game, self._return, self._length = facts, game, 0.0, 0

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, self._info = self.env.reset(seed=seed, options=options)
        self._return, self._length = 0.0, 0
        if self._game:
            self._game.own_return = 0.0
        return observation, self._info

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self._return = self._game.own_return if self._game else self._return + float(result[1])
        self._length, self._info = self._length + 1, result[4]
        return result

    def episode_so_far(self) -> Episode:
        return {"return": self._return, "length": self._length} | facts_in(self._info, self._facts)


class ShapedReturn(gym.Wrapper):
    """Adds to an episode's record what the user's wrappers paid for it."""

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._return = 0.0
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self._return += float(result[1])
        return result

    def episode_so_far(self) -> Episode:
        return self.env.get_wrapper_attr("episode_so_far")() | {"shaped_return": self._return}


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
