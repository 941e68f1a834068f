"""ICM with one part taken out, for `--curiosity ablations:NAME`."""

import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.icm import ICM


class RandomEncoder(ICM):
    def build(self) -> None:
        super().build()
        self.freeze("features")


class NoInverseModel(ICM):
    inverse_spans = ()


class NoForwardModel(ICM):
    surprise_power = 0.0


class NoMemory(ICM):
    def bonus(self, steps: Experience) -> np.ndarray:
        return steps.errors
