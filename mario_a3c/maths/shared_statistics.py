"""The running statistics that all workers share, and that a file stores beside the weights."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.maths.statistics import Moments

# A bonus shrinks as its model learns. If its large first values were never forgotten, every later
# one would be normalised to nearly 0.
_RECENT_STEPS = 6_000
_merged_with_recent = functools.partial(Moments.merged, memory=_RECENT_STEPS)


class Statistic(NamedTuple):
    kind: type
    merge: Callable[[Any, Any], Any]  # from the statistic and a worker's new data to the new one


STATISTICS = {
    "observation": Statistic(Moments, Moments.merged),  # of observations that are vectors
    "bonus": Statistic(Moments, _merged_with_recent),  # of the raw bonus, or of its return
    "surprise": Statistic(Moments, _merged_with_recent),  # of the bonus's prediction errors
    "whitening": Statistic(Moments, Moments.merged),  # of the bonus's view
    "spectrum": Statistic(Spectrum, Spectrum.merged),  # the directions of eigenoptions
}
OF_THE_BONUS = ("bonus", "surprise", "whitening")  # which mean nothing to another bonus
