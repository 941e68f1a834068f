"""ICM with one part taken out, for `--curiosity ablations:NAME`."""

import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.icm import ICM


class RandomEncoder(ICM):
    """The features keep their first, random weights."""

    def build(self) -> None:
        super().build()
        self.freeze("features")


class NoInverseModel(ICM):
    """The features are not trained to tell the action."""

    inverse_spans = ()


class NoForwardModel(ICM):
    """The bonus ignores the prediction error."""

    surprise_power = 0.0


class NoMemory(ICM):
    """The bonus is the prediction error alone, with no memory of the episode."""

    def bonus(self, steps: Experience) -> np.ndarray:
        return steps.errors
