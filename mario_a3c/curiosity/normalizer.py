"""Brings a bonus of any scale or sign to unit size, and keeps the differences between its steps."""

import numpy as np

from mario_a3c.maths.statistics import Moments

_LARGEST_MEAN = 2.0  # in deviations


def normalized(bonus: np.ndarray, moments: Moments) -> np.ndarray:
    """Return the bonus, of any shape, divided by its running root mean square. There is no cap.

    A bonus that is nearly the same on every step would only pay for staying alive. So any part of
    its mean beyond two deviations is subtracted first. That leaves a deviation of 1 / sqrt(5) or
    more.
    """
    deviation = moments.variance**0.5
    limit = _LARGEST_MEAN * deviation
    kept_mean = np.clip(moments.mean, -limit, limit)
    excess_mean = moments.mean - kept_mean
    root_mean_square = np.hypot(deviation, kept_mean)
    if not root_mean_square:
        return np.zeros_like(bonus)
    return (bonus - excess_mean) / root_mean_square
