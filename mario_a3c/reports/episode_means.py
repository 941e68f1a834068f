"""Means of training episodes that do not favour the short ones.

The log has the means of the last episodes to *end*. All environments start together, so at first
only short episodes have ended: in a maze those are the wins, and "solved" reads 100%. Which
episodes *begin* by some step does not depend on how they turn out, so a report averages those.
"""

import itertools
from collections.abc import Mapping

import numpy as np

from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.settings.config import Config
from mario_a3c.storage.jsonl import Row

_MEANS = (
    *("flag_rate", "solved_rate", "mean_distance"),
    *("mean_return", "mean_shaped_return", "mean_length"),
)
_RECENT_EPISODES = 100
# After this many of the longest episodes, the environments no longer run in step.
_EPISODES_TO_SETTLE = 3
# With this many ended in each environment, those still running are at most 5% of all.
_PLENTY_OF_EPISODES = 20


def with_unbiased_means(
    rows: list[Row], episodes: list[Episode], configs: Mapping[int, Config]
) -> list[Row]:
    """Return the log's rows with their means of episodes replaced, or left out if none is known.

    `episodes` is episodes.jsonl, and `configs` has the settings from each step on.
    """
    # Every resume starts all the environments afresh, so each stretch is taken alone.
    resumes = [index for index, row in enumerate(rows) if index and "resumed_at" in row]
    corrected = []
    for first, last in itertools.pairwise([0, *resumes, len(rows)]):
        stretch = rows[first:last]
        start = stretch[0].get("resumed_at", 0)
        config = configs[max((step for step in configs if step <= start), default=min(configs))]
        own = [each for each in episodes if start < each["step"] <= stretch[-1]["step"]]
        if own:
            means = _means_by_beginning(stretch, own, start, config)
        else:
            means = _settled_means(stretch, start, config)
        for row, replacement in zip(stretch, means, strict=True):
            others = {name: value for name, value in row.items() if name not in _MEANS}
            corrected.append(others | replacement)
    return corrected


def _means_by_beginning(
    rows: list[Row], episodes: list[Episode], start: int, config: Config
) -> list[dict[str, float]]:
    """For each row, average the last episodes to begin before it."""
    games = config.threads * config.envs_per_thread
    end = rows[-1]["step"]
    lengths = np.array([episode["length"] for episode in episodes])
    if not _long_episodes_have_ended(lengths, end - start, config):
        return [{} for _ in rows]
    ends = np.array([episode["step"] for episode in episodes])
    beginnings = ends - games * lengths  # a run's steps count those of all its environments
    longest = games * lengths.max()
    has_settled = end - start >= _EPISODES_TO_SETTLE * longest
    window = max(_RECENT_EPISODES, games)

    by_beginning = np.argsort(beginnings, kind="stable")
    by_end = np.argsort(ends, kind="stable")
    # Ends are logged once a rollout, which is too coarse to put the very first episodes in order.
    # So a mean takes all of those or none.
    first_wave = (beginnings <= start + 2 * games * config.rollout).sum()

    def means_of_last(order: np.ndarray, count: int) -> dict[str, float]:
        """Average the last of the first `count` episodes, once each environment has had one."""
        if count < min(games, len(episodes)):
            return {}
        oldest = count - window if count - window >= first_wave else 0
        return episode_means([episodes[index] for index in order[oldest:count]])

    means = []
    for row in rows:
        if row["step"] <= end - longest:
            means.append(means_of_last(by_beginning, (beginnings <= row["step"]).sum()))
        elif has_settled:  # some that had begun never ended, but by now the order of ends is fair
            means.append(means_of_last(by_end, (ends <= row["step"]).sum()))
        else:
            means.append({})
    return means


def _long_episodes_have_ended(lengths: np.ndarray, steps: int, config: Config) -> bool:
    """Return whether the logged episodes account for the steps, or longer ones are missing."""
    games = config.threads * config.envs_per_thread
    if len(lengths) >= _PLENTY_OF_EPISODES * games:
        return True
    if config.go_back or config.varied_starts:
        return True  # an episode with a head start is not logged, so the steps cannot add up
    unfinished_steps = steps - lengths.sum()
    return bool(unfinished_steps <= min(steps / 2, games * lengths.max()))


def _settled_means(rows: list[Row], start: int, config: Config) -> list[dict[str, float]]:
    """With no episodes.jsonl, keep the logged means once a few long episodes have had time."""
    games = config.threads * config.envs_per_thread
    longest = games * max(row.get("mean_length", 0) for row in rows)
    settled_at = start + _EPISODES_TO_SETTLE * longest
    return [
        {name: row[name] for name in _MEANS if name in row and row["step"] >= settled_at}
        for row in rows
    ]
