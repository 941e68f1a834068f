"""What the panel and the trace show of curiosity. This needs no TensorFlow."""

from typing import NamedTuple

import numpy as np


class Reading(NamedTuple):
    """What curiosity made of one step. A bonus gives None for a part that it lacks."""

    bonus: float  # the reward that it pays, in the unit of the game's reward
    surprise: float | None = None  # the forward model's error, as a multiple of the usual one
    guess: np.ndarray | None = None  # [A]: the inverse model's guess at the action
    nearest: int | None = None  # steps since the most similar frame of the episode
