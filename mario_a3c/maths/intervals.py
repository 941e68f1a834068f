"""95% confidence intervals for a rate and for a mean.

Scores are far from normal: nine episodes in ten may end at the flag, and the tenth at the first
pit. A bootstrap or a t interval is then too narrow, because a small sample often lacks the rare
outcome. So each end here is found as if there were one more value, as extreme as a value can be
(Gaffke 2005; Learned-Miller and Thomas 2019). For wins and losses, that is exactly the interval
of Clopper and Pearson (1934).
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]

_TAIL = 0.025  # the chance of a miss on each side
# Fewer values than this say little about how extreme a value can be, so the interval is widened
# to Student's. His 95% interval covers under 90% of skewed scores' means, so it is his 99% one.
_SMALL_SAMPLE = 30
_SMALL_SAMPLE_MISSES = 0.01


def rate_interval(rates: Sequence[float]) -> Interval:
    """Return the interval for the mean of independent values from 0 to 1.

    A value is one episode's win or loss, or one stage's share of wins.
    """
    return _bounded_interval(np.asarray(rates, float), 0.0, 1.0)


def mean_interval(values: Sequence[float], floor: float = -math.inf) -> Interval | None:
    """Return the interval for the mean of independent scores, none of which can be under `floor`.

    A score's true bounds are unknown. The extremes of the sample stand in for them, together with
    0, which is about what a failure scores. One value, or only zeros, give no scale, and so None.
    """
    sample = np.asarray(values, float)
    if len(sample) < 2 or not sample.any():
        return None
    low, high = _bounded_interval(sample, min(sample.min(), 0.0), max(sample.max(), 0.0))
    if len(sample) < _SMALL_SAMPLE:
        standard_error = sample.std(ddof=1) / math.sqrt(len(sample))
        margin = _student_quantile(len(sample) - 1) * standard_error
        low = min(low, sample.mean() - margin)
        high = max(high, sample.mean() + margin)
    return float(max(low, floor)), float(high)


def _bounded_interval(sample: np.ndarray, lowest: float, highest: float) -> Interval:
    """Return the interval for the mean of values that cannot lie outside these bounds."""
    span = highest - lowest
    shares = (sample - lowest) / span
    low = lowest + span * _weighted_mean_quantile(np.append(shares, 0.0), _TAIL)
    high = lowest + span * _weighted_mean_quantile(np.append(shares, 1.0), 1 - _TAIL)
    return float(low), float(high)


def _weighted_mean_quantile(shares: np.ndarray, probability: float) -> float:
    """Return a quantile of the mean of `shares`, from 0 to 1, under flat Dirichlet weights.

    It is read from the beta distribution with the same mean and variance, so nothing is drawn.
    """
    mean = float(shares.mean())
    variance = float(shares.var()) / (len(shares) + 1)
    if not variance:
        return mean
    concentration = mean * (1 - mean) / variance - 1
    return _beta_quantile(probability, mean * concentration, (1 - mean) * concentration)


@functools.cache
def _student_quantile(degrees_of_freedom: int) -> float:
    """Return the t that Student's distribution exceeds, either way, as often as a miss may be."""
    x = _beta_quantile(_SMALL_SAMPLE_MISSES, degrees_of_freedom / 2, 0.5)
    return math.sqrt(degrees_of_freedom * (1 - x) / x)


def _beta_quantile(probability: float, a: float, b: float) -> float:
    """Invert the beta distribution by bisection. SciPy would be a large install for this alone."""
    low = 0.0
    high = 1.0
    for _ in range(32):
        middle = (low + high) / 2
        if _beta_cdf(middle, a, b) < probability:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def _beta_cdf(x: float, a: float, b: float) -> float:
    """Return the regularised incomplete beta function, by its series (DLMF 8.17.8)."""
    if x > (a + 1) / (a + b + 2):  # the series converges quickly only below the mean
        return 1 - _beta_cdf(1 - x, b, a)
    total = term = 1.0
    n = 0
    while term > 1e-10 * total:
        term *= x * (a + b + n) / (a + 1 + n)
        total += term
        n += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return total * math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
