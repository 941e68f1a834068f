"""The Curiosity seam: from observations and actions, and nothing else, to a bonus.

There are T steps of B games, so N = T * B transitions, and A actions.
"""

import functools
import pkgutil
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c import parts
from mario_a3c.games.spaces import Spaces
from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, building, tf
from mario_a3c.settings.groups.curiosity import BUILT_IN, CuriositySettings


class Transitions(NamedTuple):
    """Each observation is there once, as the end of one transition and the start of the next."""

    observations: Tensor  # [N + B, ...], from `view`
    actions: Tensor  # [N, A]: one-hot, or if they are continuous, from -1 to 1
    ended: Tensor  # [T, B]: 1 where the next observation starts a new episode

    def before(self, rows: Tensor) -> Tensor:
        """From a row for each observation, return those that the transitions start from."""
        return rows[: self.actions.shape[0]]

    def after(self, rows: Tensor) -> Tensor:
        return rows[-self.actions.shape[0] :]

    def by_step(self, rows: Tensor) -> Tensor:
        """From rows [N, D] or [N + B, D] to [T, B, D] or [T + 1, B, D]."""
        return tf.reshape(rows, (-1, self.ended.shape[1], rows.shape[-1]))


class Prediction(NamedTuple):
    errors: Tensor  # [N]
    loss: Tensor = 0.0  # [N] or one number
    metrics: Mapping[str, Tensor] = {}  # each [N] or one number
    features: Tensor = None  # [N + B, D], if `bonus` needs them
    guesses: Tensor = None  # [N, A], an inverse model's, for a watcher


class Experience(NamedTuple):
    observations: np.ndarray  # [T + 1, B, ...]; after an episode's end comes the next's start
    actions: np.ndarray  # [T, B, A]
    ended: np.ndarray  # [T, B]
    errors: np.ndarray  # [T, B], from `predict`
    features: np.ndarray | None  # [T + 1, B, D], likewise


class Curiosity(Network):
    """Override `build` and `predict` for a bonus that learns, and `bonus` for one that remembers.

    Each worker has its own instance. The weights of the layers that it adds are shared and saved.
    """

    updates = 1  # after each rollout
    minibatches = 1  # the games are split into so many, and each update learns from one
    replayed_steps = 0  # the updates draw from so many of the latest, or if 0, from the rollout
    whitens = False  # standardise each number of the view by its running mean and deviation
    is_normalized = True

    def __init__(self, spaces: Spaces, settings: CuriositySettings, seed: int) -> None:
        super().__init__(seed)
        self.spaces, self.settings = spaces, settings
        self.view_shape = self.view(np.zeros((1, *spaces.shape), np.uint8)).shape[1:]
        with building():
            self.build()
        self.reset()

    def view(self, observations: np.ndarray) -> np.ndarray:
        """Return what the bonus sees of rows of uint8 frames or planes, or standardised vectors."""
        return observations

    def build(self) -> None:
        """Make the layers, with `self.add`."""

    def reset(self) -> None:
        """Forget what `bonus` remembers: every game is at the start of an episode."""

    def predict(self, steps: Transitions) -> Prediction:
        """This is traced, so it must be TensorFlow or Keras operations alone."""
        return Prediction(tf.zeros(steps.actions.shape[0]))

    def bonus(self, steps: Experience) -> np.ndarray:
        """Return [T, B], at any scale. This is plain NumPy, and may keep state."""
        return steps.errors


def build_curiosity(settings: CuriositySettings, spaces: Spaces, seed: int) -> Curiosity | None:
    if (name := settings.curiosity) == "none":
        return None
    if name in BUILT_IN:
        kind = pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name]}")
    else:
        kind = parts.find("curiosity", name)
    with parts.named_in_errors("curiosity", name):
        made = kind.func if isinstance(kind, functools.partial) else kind
        if not (isinstance(made, type) and issubclass(made, Curiosity)):
            raise TypeError("it must be a subclass of mario_a3c.Curiosity")
        return kind(spaces, settings, seed + 1)
