"""What is kept of a finished episode."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

Episode = dict[str, Any]

_MARIO_FACTS = ("distance", "flag", "stage")
_FOUR_ROOMS_FACTS = ("goal_moves", "shortest")
_MEANS = {
    "return": "mean_return",
    "length": "mean_length",
    "distance": "mean_distance",
    "flag": "flag_rate",
}


def _facts(info: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Another game's `info` may use one of these names for something else."""
    return {name: info[name] for name in names} if info.keys() >= set(names) else {}


def mario_facts(info: dict[str, Any]) -> dict[str, Any]:
    return _facts(info, _MARIO_FACTS)


def episode_record(info: dict[str, Any]) -> Episode:
    """Summarise an episode from its last step's info."""
    totals = {"return": float(info["episode"]["r"]), "length": int(info["episode"]["l"])}
    return totals | mario_facts(info) | _facts(info, _FOUR_ROOMS_FACTS)


def episode_means(episodes: Sequence[Episode]) -> dict[str, float]:
    return {
        name: fmean(episode[key] for episode in episodes)
        for key, name in _MEANS.items()
        if episodes and key in episodes[0]
    }
