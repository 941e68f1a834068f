"""What a watcher is told of curiosity. This needs no TensorFlow."""

from typing import NamedTuple

import numpy as np


class Reading(NamedTuple):
    """What curiosity made of one step. A bonus gives None for a part that it lacks."""

    bonus: float  # the reward that it pays
    surprise: float | None = None  # the forward model's error, as a multiple of the usual one
    guess: np.ndarray | None = None  # the inverse model's, for each action
    nearest: int | None = None  # steps since the most similar frame of the episode
