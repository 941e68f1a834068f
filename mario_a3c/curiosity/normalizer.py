"""Brings a bonus of any scale or sign to a known size, and keeps its steps' differences."""

import numpy as np

from mario_a3c.maths.statistics import Moments

_LARGEST_MEAN = 2.0  # in deviations
_RETURN_DISCOUNT = 0.99  # as in the code of RND and of Disagreement
# The deviation of such a return, for independent steps with a deviation of 1. It is about 7.
_UNIT_RETURN = (1 - _RETURN_DISCOUNT**2) ** -0.5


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


def in_deviations(bonus: np.ndarray, moments: Moments) -> np.ndarray:
    """Return the bonus, of any shape, divided by the deviation of its `RunningReturns`.

    A constant factor brings it near the size of a `normalized` one, so that a game's
    `curiosity_weight` suits both.
    """
    if not moments.variance:
        return np.zeros_like(bonus)
    return _UNIT_RETURN * bonus / moments.variance**0.5


class RunningReturns:
    """Each game's discounted sum of its bonuses so far, which no end of an episode resets.

    It stands in for the return still to come, which is not yet known (Burda et al. 2019).
    """

    def __init__(self) -> None:
        self._sums = np.zeros(1)  # [B], from the first step on

    def after(self, bonus: np.ndarray) -> np.ndarray:
        """Add the next steps' bonuses [T, B], and return the sums after each step, [T, B]."""
        returns = np.empty(bonus.shape)
        for step, paid in enumerate(bonus):
            self._sums = _RETURN_DISCOUNT * self._sums + paid
            returns[step] = self._sums
        return returns
