"""The one table of what a run keeps beside its weights, which all workers share and files store."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.maths.statistics import Moments

# A bonus shrinks as its model learns. With a long memory, the first errors would flatten the rest.
_recent = functools.partial(Moments.merged, memory=6_000)  # steps


class Statistic(NamedTuple):
    kind: type
    merge: Callable[[Any, Any], Any]  # adds what a worker has newly seen


STATISTICS = {
    "observation": Statistic(Moments, Moments.merged),  # of vectors
    "bonus": Statistic(Moments, _recent),
    "surprise": Statistic(Moments, _recent),  # of a bonus's prediction errors
    "whitening": Statistic(Moments, Moments.merged),  # of a bonus's view
    "spectrum": Statistic(Spectrum, Spectrum.merged),
}
OF_THE_BONUS = ("bonus", "surprise", "whitening")
