"""Running moments, and the small statistics that training logs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

_MOST_DEVIATIONS = 10  # a standardised value is clipped to this many standard deviations


class Moments(NamedTuple):
    """The mean and variance of a stream of numbers, or of each element of a stream of vectors."""

    weight: float = 0.0  # how many values they stand for
    mean: Any = 0.0
    variance: Any = 0.0

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        """Return the moments of numbers [N] or of vectors [N, D]."""
        if not len(values):
            return cls()
        return cls(len(values), values.mean(0, np.float64), values.var(0, np.float64))

    @property
    def is_finite(self) -> bool:
        """Whether they can be saved. The moments of vectors are saved as float32."""
        saved_as = np.float32 if np.ndim(self.mean) else np.float64
        largest = np.finfo(saved_as).max
        return all((np.abs(part) < largest).all() for part in self)

    @property
    def scale(self) -> Any:
        """The standard deviation, made safe to divide by."""
        return self.variance**0.5 + 1e-8 if self.weight else 1.0

    def standardize(self, values: np.ndarray) -> np.ndarray:
        """Return `values` [..., D] in standard deviations from the mean, clipped, as float32."""
        deviations = (values - self.mean) / self.scale
        return np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS).astype(np.float32)

    def merged(self, newer: "Moments", memory: float = math.inf) -> "Moments":
        """Return the moments of both streams together (Chan et al. 1979).

        The older values weigh at most `memory`, so that the result can follow a change. If the
        result would overflow, the newer values are left out.
        """
        weight = min(self.weight, memory) + newer.weight
        if not weight:
            return self
        share = newer.weight / weight
        gap = newer.mean - self.mean
        variance = (1 - share) * (self.variance + share * gap**2) + share * newer.variance
        merged = Moments(weight, self.mean + share * gap, variance)
        return merged if merged.is_finite else self


def finite_means(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Return the mean under each name, skipping NaN and infinity, which a dropped update logs."""
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if math.isfinite(value):
                values[name].append(value)
    return {name: fmean(numbers) for name, numbers in values.items()}


def explained_variance(predicted: np.ndarray, actual: np.ndarray) -> float:
    """Return 1 for a perfect prediction, 0 for a constant one, and NaN if `actual` is constant."""
    variance = float(actual.var())
    if not variance:
        return math.nan
    return 1 - float((actual - predicted).var()) / variance
