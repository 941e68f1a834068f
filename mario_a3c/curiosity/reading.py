"""What the panel and the trace show of curiosity. This needs no TensorFlow."""

from typing import NamedTuple

import numpy as np


class GatedView(NamedTuple):
    """A step as ICM's gate passes it on. Each array is [rows, columns], or [size] for a vector."""

    view: np.ndarray  # after the step: gray levels from 0 to 255, or standardised numbers
    shares: np.ndarray  # how far the gate is open, from 0 to 1
    change: np.ndarray  # how much of the step's change gets through; about 1 is large


class Reading(NamedTuple):
    """What curiosity made of one step. A bonus gives None for a part that it lacks."""

    bonus: float  # the reward that it pays, in the unit of the game's reward
    surprise: float | None = None  # the forward model's error, as a multiple of the usual one
    guess: np.ndarray | None = None  # [A]: the inverse model's guess at the action
    nearest: int | None = None  # steps since the most similar frame of the episode
    baseline: float | None = None  # the error of "nothing changes", in the unit of `surprise`
    gated: GatedView | None = None
