"""Brings a bonus of any scale or sign to one size, and leaves it its differences."""

import numpy as np

from mario_a3c.maths.statistics import Moments

_LARGEST_MEAN = 2.0  # in deviations


def normalized(bonus: np.ndarray, moments: Moments) -> np.ndarray:
    """Divide by the running root mean square. There is no cap.

    An error that is nearly even would only pay for staying alive. So whatever of the mean lies
    beyond two deviations is taken off first, which leaves a deviation of at least 1 / sqrt(5).
    """
    deviation = moments.variance**0.5
    mean = np.clip(moments.mean, -_LARGEST_MEAN * deviation, _LARGEST_MEAN * deviation)
    size = np.hypot(deviation, mean)
    return (bonus - (moments.mean - mean)) / size if size else np.zeros_like(bonus)
