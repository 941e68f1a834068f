"""What is kept of a finished episode."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games.own_wrappers import GameRecorder
from mario_a3c.wrappers.base import Options, Reset, Step

Episode = dict[str, Any]  # its "return" and "length", and any facts of its game

# Mario has these in `info`. Any other game that has them too is scored in the same way.
MARIO_FACTS = {"distance": int, "flag": bool, "stage": str}
ROM_FACTS = {"place_count": int}  # the score of an NES game of which nothing is known

# The metric that is the mean of each key over episodes.
_MEANS = {
    "return": "mean_return",
    "shaped_return": "mean_shaped_return",
    "length": "mean_length",
    "distance": "mean_distance",
    "flag": "flag_rate",
    "solved": "solved_rate",
    "place_count": "mean_places",
}


def facts_in(info: Mapping[str, Any], kinds: Mapping[str, type]) -> dict[str, Any]:
    """Return these entries of `info`, each converted to its type.

    If one is missing or does not convert, return none: the game means something else by them.
    """
    try:
        return {name: kind(info[name]) for name, kind in kinds.items()}
    except (KeyError, TypeError, ValueError, OverflowError):
        return {}


class EpisodeTotals(gym.Wrapper, RecordConstructorArgs):
    """Counts the game's own return, whatever is paid further out, and leaves `info` alone.

    Args:
        facts: what to keep from an episode's last `info`, with the type of each.
        game: what lies inside the user's inner wrapper, if any. The return is then taken from it.
    """

    is_preprocessed = True  # in case a user registers a game from `make_env` as an `--env`

    def __init__(
        self, env: gym.Env, facts: Mapping[str, type], game: GameRecorder | None = None
    ) -> None:
        RecordConstructorArgs.__init__(self, facts=facts)
        gym.Wrapper.__init__(self, env)
        self._facts = facts
        self._game = game
        self._return = 0.0
        self._length = 0

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, self._info = self.env.reset(seed=seed, options=options)
        self._return = 0.0
        self._length = 0
        if self._game:
            self._game.own_return = 0.0
        return observation, self._info

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._game:
            self._return = self._game.own_return
        else:
            self._return += float(reward)
        self._length += 1
        self._info = info
        return observation, reward, terminated, truncated, info

    def episode_so_far(self) -> Episode:
        return {"return": self._return, "length": self._length} | facts_in(self._info, self._facts)


class ShapedReturn(gym.Wrapper):
    """Adds to an episode's record what the user's wrappers paid for it."""

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._return = 0.0
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._return += float(reward)
        return observation, reward, terminated, truncated, info

    def episode_so_far(self) -> Episode:
        return self.env.get_wrapper_attr("episode_so_far")() | {"shaped_return": self._return}


def episode_means(episodes: Sequence[Episode]) -> dict[str, float]:
    """Return "mean_return" and the like, for each key that all of the episodes have."""
    return {
        name: fmean(episode[key] for episode in episodes)
        for key, name in _MEANS.items()
        if episodes and all(key in episode for episode in episodes)
    }


def merit(episode: Episode) -> tuple[float, ...]:
    """Return a sort key: clears rank highest, by return, and the rest by their own score."""
    if episode.get("flag"):
        return 1, episode["return"]
    if "distance" in episode:
        return 0, episode["distance"]
    if "place_count" in episode:
        return 0, episode["place_count"]
    return 0, episode["return"]
