"""The control for the static test: the same rows are hidden, but by a plain gray."""

import gymnasium as gym
import numpy as np

SHARE, GRAY = 0.4, 135


class Blindfold(gym.ObservationWrapper):
    def observation(self, observation: np.ndarray) -> np.ndarray:
        seen = observation.copy()
        seen[: round(SHARE * len(seen))] = GRAY
        return seen
