"""ICM's memory of the episode, without its networks. It shows what learned features add."""

import numpy as np

from mario_a3c.curiosity import views
from mario_a3c.curiosity.base import Curiosity, Experience
from mario_a3c.curiosity.memory import EpisodicMemory


class Episodic(Curiosity):
    """Pays the squared distance, in coarse pixels, to the nearest earlier frame of the episode."""

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.coarse(observations, self.spaces)

    def reset(self) -> None:
        self.memory = EpisodicMemory()

    def bonus(self, steps: Experience) -> np.ndarray:
        return self.memory.novelty(steps.observations, steps.ended)
