"""What a curiosity bonus is: the class to subclass, and the arrays that it takes and gives.

Shapes are written with these letters, here and in every bonus:

    T  steps in a rollout         N = T * B  transitions
    B  games played side by side  A          actions
    D  features of an observation
"""

import functools
import math
import pkgutil
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c import parts
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, building, tf
from mario_a3c.settings.groups.curiosity import BUILT_IN, CuriositySettings


class Transitions(NamedTuple):
    """A rollout as `Curiosity.predict` gets it: rows, with all games of one step side by side.

    Each observation is stored once, though it ends one transition and starts the next. So encode
    all N + B of them together, and pick the two ends with `before` and `after`.
    """

    observations: Tensor  # [N + B, ...], from `Curiosity.view`
    actions: Tensor  # [N, A]: one-hot, or if they are continuous, from -1 to 1
    ended: Tensor  # [T, B]: 1 where the next observation starts a new episode

    @classmethod
    def of(cls, views: np.ndarray, actions: np.ndarray, ended: np.ndarray) -> "Transitions":
        """From views [T + 1, B, ...], actions [T, B, A] and ended [T, B]."""
        return cls(as_rows(views), as_rows(actions), ended.astype(np.float32))

    def before(self, rows: Tensor) -> Tensor:
        """From a row for each observation, [N + B, ...], to each transition's start, [N, ...]."""
        return rows[: self.actions.shape[0]]

    def after(self, rows: Tensor) -> Tensor:
        """From a row for each observation, [N + B, ...], to each transition's end, [N, ...]."""
        return rows[-self.actions.shape[0] :]

    def by_step(self, rows: Tensor) -> Tensor:
        """From rows [N, D] to [T, B, D], or from [N + B, D] to [T + 1, B, D]."""
        games = self.ended.shape[1]
        return tf.reshape(rows, (-1, games, rows.shape[-1]))


class Prediction(NamedTuple):
    """What `Curiosity.predict` returns. Only `errors` is needed."""

    errors: Tensor  # [N]: how badly each transition was predicted; the default bonus
    loss: Tensor = 0.0  # [N] or one number; its mean trains the bonus's layers
    metrics: Mapping[str, Tensor] = {}  # each [N] or one number; their means are logged
    features: Tensor = None  # [N + B, D], if `bonus` needs them
    guesses: Tensor = None  # [N, A]: an inverse model's guess at the action, for the panel
    baseline_errors: Tensor = None  # [N]: the errors of predicting that nothing changes, likewise


class Experience(NamedTuple):
    """A rollout as `Curiosity.bonus` gets it, in NumPy, with what `predict` made of it."""

    observations: np.ndarray  # [T + 1, B, ...]; an episode's end is followed by the next's start
    actions: np.ndarray  # [T, B, A]
    ended: np.ndarray  # [T, B]
    errors: np.ndarray  # [T, B], from `predict`
    features: np.ndarray | None  # [T + 1, B, D], from `predict`


class Curiosity(Network):
    """A bonus. It sees observations and actions, and never a reward or the game's memory.

    Override `build` and `predict` for a bonus that learns, and `bonus` for one that remembers.
    Each worker has its own instance. The weights of the layers that it adds are shared and saved.
    """

    updates = 1  # gradient steps after each rollout
    minibatches = 1  # parts that the games are split into; each update learns from one part
    replayed_steps = 0  # the updates draw from so many of the latest steps; 0 uses the rollout
    whitens = False  # keep the view's running mean and deviation, and `whiten` it by them
    whitening_steps: float = math.inf  # after so many steps of a run, those stay fixed
    is_normalized = True  # bring the bonus to unit size, and take `boredom` from it
    scales_by_return = False  # normalise it by the deviation of its discounted return
    runs_past_deaths = False  # the return goes on into the next episode, so a death loses nothing

    def __init__(self, spaces: Spaces, settings: CuriositySettings, seed: int) -> None:
        super().__init__(seed)
        self.spaces = spaces
        self.settings = settings
        one_observation = np.zeros((1, *spaces.shape), np.uint8)
        self.view_shape = self.view(one_observation).shape[1:]
        with building():
            self.build()
        self.reset()

    def view(self, observations: np.ndarray) -> np.ndarray:
        """Choose what the bonus sees.

        Args:
            observations: [rows, *spaces.shape]: uint8 frames or planes, or standardised vectors.

        Returns:
            [rows, *view_shape].
        """
        return observations

    def whiten(self, rows: np.ndarray, moments: Moments) -> np.ndarray:
        """Return views [..., *view_shape] as float32, each number standardised by its moments."""
        return moments.standardize(rows)

    def build(self) -> None:
        """Make the layers, each with `self.add(name, layer, input_shape)`."""

    def reset(self) -> None:
        """Forget what `bonus` remembers: every game is at the start of an episode."""

    def predict(self, steps: Transitions) -> Prediction:
        """Run the networks. This is traced, so it may use only TensorFlow or Keras operations."""
        return Prediction(errors=tf.zeros(steps.actions.shape[0]))

    def bonus(self, steps: Experience) -> np.ndarray:
        """Return each step's bonus, [T, B], at any scale. This is NumPy, and may keep state."""
        return steps.errors


def build_curiosity(settings: CuriositySettings, spaces: Spaces, seed: int) -> Curiosity | None:
    """Return the bonus that the settings name, with new weights, or None for "none"."""
    name = settings.curiosity
    if name == "none":
        return None
    if name in BUILT_IN:
        make = pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name]}")
    else:
        make = parts.find("curiosity", name)
    with parts.named_in_errors("curiosity", name):
        bonus_class = make.func if isinstance(make, functools.partial) else make
        if not (isinstance(bonus_class, type) and issubclass(bonus_class, Curiosity)):
            raise TypeError("it must be a subclass of mario_a3c.Curiosity")
        return make(spaces, settings, seed + 1)  # the policy has `seed` itself


def as_rows(steps: np.ndarray) -> np.ndarray:
    """From [T, B, ...] to [T * B, ...]."""
    return steps.reshape(-1, *steps.shape[2:])
