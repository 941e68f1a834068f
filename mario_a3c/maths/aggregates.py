"""One figure from several tasks and a few seeds, as Agarwal et al. 2021 recommend.

`scores` is always [tasks, seeds], on one scale for all the tasks.
"""

import numpy as np
from numpy.typing import ArrayLike

from mario_a3c.maths.intervals import Interval

_FEWEST_SEEDS = 3
_RESAMPLES = 4000
_TAIL = 0.005


def interquartile_mean(scores: ArrayLike) -> float:
    """Return the mean of the middle half of all the scores."""
    return float(_middle_mean(np.ravel(scores)))


def interquartile_interval(scores: ArrayLike) -> Interval | None:
    """Return an interval for the interquartile mean on these tasks, by a stratified bootstrap.

    Each task's seeds are drawn again, with replacement. With three seeds the usual bootstrap is far
    too narrow, so this one draws one seed fewer than there are, which gives each task's mean its
    true variance, and it keeps the middle 99% of the results. That holds the truth about 95 times
    in 100 if scores vary smoothly. It does so less often if a task is all or nothing, since three
    seeds may all miss the rarer outcome. So it must not be called a 95% interval.

    Too few seeds give None, and so do seeds that show no spread.
    """
    table = np.asarray(scores, float)
    tasks, seeds = table.shape
    if seeds < _FEWEST_SEEDS:
        return None
    drawn_seeds = np.random.default_rng(0).integers(seeds, size=(_RESAMPLES, tasks, seeds - 1))
    resamples = np.take_along_axis(table[np.newaxis], drawn_seeds, axis=-1)
    means = _middle_mean(resamples.reshape(_RESAMPLES, -1))
    low, high = np.quantile(means, [_TAIL, 1 - _TAIL])
    return (float(low), float(high)) if low < high else None


def probability_of_improvement(scores: ArrayLike, baseline: ArrayLike) -> float:
    """Return the chance that a run beats the baseline's on a random task. A tie counts as half."""
    ours = np.asarray(scores, float)[:, :, np.newaxis]
    theirs = np.asarray(baseline, float)[:, np.newaxis, :]
    return float(np.mean((ours > theirs) + 0.5 * (ours == theirs)))


def _middle_mean(values: np.ndarray) -> np.ndarray:
    """Average the middle half along the last axis. A value that a quartile cuts counts in part."""
    edges = np.linspace(0, 1, values.shape[-1] + 1)
    weights = 2 * np.diff(np.clip(edges, 0.25, 0.75))
    return (np.sort(values, axis=-1) * weights).sum(axis=-1)
