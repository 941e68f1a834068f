"""Running moments and confidence intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

_Z_95 = 1.959964
_RESAMPLES = 2000
_MOST_DEVIATIONS = 10


class Moments(NamedTuple):
    """The weighted mean and variance of a stream of numbers, or of vectors."""

    weight: float = 0.0
    mean: Any = 0.0
    variance: Any = 0.0

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        """Of numbers [N] or vectors [N, D]."""
        if not len(values):
            return cls()
        return cls(len(values), values.mean(0, np.float64), values.var(0, np.float64))

    @property
    def is_finite(self) -> bool:
        """Even as float32, if they are of vectors, since those are saved so."""
        largest = np.finfo(np.float32 if np.ndim(self.mean) else np.float64).max
        return all((np.abs(part) < largest).all() for part in self)

    @property
    def scale(self) -> Any:
        """The deviation, as something safe to divide by."""
        return self.variance**0.5 + 1e-8 if self.weight else 1.0

    def standardize(self, values: np.ndarray) -> np.ndarray:
        deviations = (values - self.mean) / self.scale
        return np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS).astype(np.float32)

    def merged(self, newer: "Moments", memory: float = math.inf) -> "Moments":
        """Add newer numbers (Chan et al. 1979), with the older ones weighing at most `memory`.

        Numbers that overflow are left out.
        """
        weight = min(self.weight, memory) + newer.weight
        if not weight:
            return self
        share, gap = newer.weight / weight, newer.mean - self.mean
        variance = (1 - share) * (self.variance + share * gap**2) + share * newer.variance
        merged = Moments(weight, self.mean + share * gap, variance)
        return merged if merged.is_finite else self


def finite_means(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Return the mean under each name. The figures of a dropped update are not finite."""
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if math.isfinite(value):
                values[name].append(value)
    return {name: fmean(numbers) for name, numbers in values.items()}


def explained_variance(predicted: np.ndarray, actual: np.ndarray) -> float:
    """1 for a perfect prediction, 0 for a constant one, and NaN if there is nothing to explain."""
    variance = float(actual.var())
    return 1 - float((actual - predicted).var()) / variance if variance else math.nan


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """A 95% interval for a rate, which stays honest at 0 and at 1 (Wilson 1927)."""
    centre = successes + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    total, rate = trials + _Z_95**2, successes / trials
    low, high = (centre - spread) / total, (centre + spread) / total
    return min(rate, max(0.0, low)), max(rate, min(1.0, high))


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """A 95% percentile bootstrap interval for the mean. The same values give the same interval."""
    generator = np.random.default_rng(0)
    array = np.asarray(values)
    parts = np.array_split(np.arange(_RESAMPLES), min(_RESAMPLES, len(array) // 500 + 1))
    means = [generator.choice(array, (len(part), len(array))).mean(1) for part in parts]
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5])
    return float(low), float(high)
