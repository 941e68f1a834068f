"""Keeps static from a bonus."""

import numpy as np

from mario_a3c.curiosity.base import Curiosity
from mario_a3c.maths.stillness import Stillness


class Undistracted(Curiosity):
    """A bonus that is shown no static."""

    _stillness: Stillness | None = None

    def _attended(self, observations: np.ndarray) -> np.ndarray:
        if self.settings.paper_icm or self.spaces.vector_size:
            return observations
        known = self._stillness or Stillness.first(self.spaces.shape)
        self._stillness = known.merged(Stillness.of(observations))
        return self._stillness.blanked(observations)
